#pragma once

#include <cstdint>
#include <optional>

#include "messages/time.hpp"

namespace weir {

/// Sources fail for a moment in every rebalance. This tells a stall from that.
class StallAlarm {
 public:
  /// How long failures have lasted with no `progress`, if it is time to say so.
  std::optional<Millis> note_failure(uint64_t progress, Millis now) {
    if (progress != progress_ || due_ == 0 || now - last_failure_ > 2 * repeat) {
      progress_ = progress;
      since_ = now;
      due_ = now + first_alarm;
    }
    last_failure_ = now;
    if (now < due_) return std::nullopt;
    due_ = now + repeat;
    return now - since_;
  }

 private:
  static constexpr Millis first_alarm = 3'000;
  static constexpr Millis repeat = 10'000;

  uint64_t progress_ = 0;
  Millis last_failure_ = 0;
  Millis since_ = 0;
  Millis due_ = 0;
};

}  // namespace weir
