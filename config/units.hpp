#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "messages/time.hpp"

namespace weir::config {

/// Short enough that adding it to a time never overflows.
inline constexpr Millis max_duration = Millis{36'500} * 86'400'000;

/// `250ms`, `60s`, `7d`, `1h30m`.
std::optional<Millis> parse_duration(std::string_view text);

/// `512MiB` or `2GB`, in bytes.
std::optional<int64_t> parse_size(std::string_view text);

}  // namespace weir::config
