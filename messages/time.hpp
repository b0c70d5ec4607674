#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>

namespace weir {

/// A duration, or an instant counted from the Unix epoch, in milliseconds.
using Millis = int64_t;

inline constexpr Millis forever = std::numeric_limits<Millis>::max();

/// Before any time, yet with room to subtract durations.
inline constexpr Millis never = -(Millis{1} << 60);

/// Tells the time. It is passed in everywhere, so that tests can move it.
using Clock = std::function<Millis()>;

inline Millis wall_clock() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

}  // namespace weir
