function __weir_offers
    weir complete --line (commandline --cut-at-cursor --current-process | string collect) 2>/dev/null
end
complete --command weir --arguments '(__weir_offers)'
complete --command weir --condition 'string length --quiet -- (__weir_offers)' --no-files
