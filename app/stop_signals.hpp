#pragma once

#include <functional>
#include <thread>

namespace weir {

/// Must run before any other thread starts, so that only StopSignals receives the signals.
void block_stop_signals();

/// While it lives, the first SIGINT or SIGTERM calls `stop`, and a second ends the process at once.
class StopSignals {
 public:
  explicit StopSignals(std::function<void()> stop);
  ~StopSignals();

 private:
  std::jthread waiter_;
};

}  // namespace weir
