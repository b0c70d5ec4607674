#pragma once

#include <optional>
#include <string_view>

#include "messages/time.hpp"
#include "messages/value.hpp"

namespace weir {

inline constexpr int64_t nanos_per_milli = 1'000'000;

/// ISO 8601: a date, or a date and time; UTC unless it has an offset.
std::optional<Millis> parse_iso_time(std::string_view text);

/// From ISO 8601, or from an epoch number, as such or as text. Its unit is a power of ten, and is
/// milliseconds unless the number has text.
std::optional<Millis> to_epoch_millis(Value value, int64_t nanos_per_unit = nanos_per_milli);

}  // namespace weir
