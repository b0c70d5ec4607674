# shellcheck shell=bash
_weir() {
  mapfile -t COMPREPLY < <(
    "${1/#\~/$HOME}" complete --line "${COMP_LINE:0:COMP_POINT}" 2>/dev/null | cut -f1
  )
}
complete -o default -F _weir weir
