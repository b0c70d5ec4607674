#pragma once

#include <optional>
#include <string_view>

#include "messages/time.hpp"

namespace weir::config {

/// ISO 8601: a date, or a date and time; UTC unless it has an offset.
std::optional<Millis> parse_iso_time(std::string_view text);

}  // namespace weir::config
