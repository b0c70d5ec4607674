#pragma once

#include <string>

namespace weir {

/// weir's version on the first line, and then a line for each of its main libraries.
std::string version_text();

}  // namespace weir
