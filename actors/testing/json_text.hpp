#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weir::testing {

/// Valid UTF-8 as a JSON string.
std::string json_string(std::string_view text);

/// One spelling for all texts of the same JSON value: compact, members sorted, 1.0 as 1. Nothing
/// if `text` is not JSON.
std::optional<std::string> canonical_json(std::string_view text);

/// Whether both are JSON, and `whole` equals `part` but for further members in its objects.
bool json_includes(std::string_view whole, std::string_view part);

/// Empty if the object has no such string.
std::string string_member(std::string_view object, const std::string& name);

}  // namespace weir::testing
