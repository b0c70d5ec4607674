#pragma once

#include <string>
#include <string_view>

namespace weir {

std::string to_base64(std::string_view bytes);

/// Throws FormatError.
std::string from_base64(std::string_view text);

}  // namespace weir
