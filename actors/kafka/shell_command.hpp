#pragma once

#include <string>
#include <string_view>

namespace weir::kafka {

/// The standard output of `sh -c COMMAND`. Throws Failure if it fails, hangs or prints without end.
/// The command and all that it prints may be secret, so messages call it `name` and show neither.
std::string output_of(std::string_view name, const std::string& command);

}  // namespace weir::kafka
