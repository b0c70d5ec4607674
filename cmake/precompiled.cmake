# Parsing these again for every file would take a third of the build.
set(weir_common_headers
  <algorithm> <any> <atomic> <chrono> <deque> <filesystem> <functional> <future> <map> <memory>
  <mutex> <optional> <ranges> <set> <span> <string> <unordered_map> <variant> <vector>
  <fmt/format.h>
)

# A target of a few files is quicker without.
function(weir_precompile target)
  target_precompile_headers(${target} PRIVATE ${weir_common_headers})
endfunction()
