#pragma once

#include <algorithm>

#include "messages/failure.hpp"
#include "messages/time.hpp"

namespace weir {

/// Decides whether and when to try again after a failure.
class RetryPolicy {
 public:
  /// False if the job must halt.
  bool retry(const Failure& failure, Millis now) {
    if (now - last_failure_ > memory) *this = {};
    last_failure_ = now;
    // A source that waits for another node's restore should notice its end soon.
    const Millis longest = failure.remedy() == Remedy::restart_source ? 200 : longest_pause;
    pause_ = std::clamp(pause_ * 2, shortest_pause, longest);
    if (failure.remedy() >= Remedy::restart_few_times) ++strikes_;
    return failure.remedy() < Remedy::halt && strikes_ < most_strikes;
  }

  bool may_try(Millis now) const { return now - last_failure_ >= pause_; }

  /// A new term is a new situation, which need not wait out the pause.
  void forgive() { pause_ = 0; }

 private:
  static constexpr Millis shortest_pause = 50;
  static constexpr Millis longest_pause = 1'000;
  static constexpr Millis memory = 300'000;
  static constexpr int most_strikes = 3;

  Millis last_failure_ = 0;
  Millis pause_ = 0;
  int strikes_ = 0;
};

}  // namespace weir
