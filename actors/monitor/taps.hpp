#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "messages/batch.hpp"

namespace weir {

/// A watcher's wish to see the events on one port.
struct Tap {
  static constexpr uint32_t highest_limit = 1'000;

  std::string id;  ///< The watcher's choice.
  std::string step;
  std::string port;
  uint32_t limit = 0;  ///< How many to catch until it next asks.
};

/// Catches samples of events for as long as watchers keep asking. Any thread may use it.
class Taps {
 public:
  Taps(const JobPlan& plan, const Clock& clock) : plan_(plan), clock_(clock) {}

  /// What the tap has caught since the last call, each as JSON. The first call opens it.
  std::vector<std::string> drain(const Tap& tap);

  /// Call it once `step` has processed the batch.
  void observe(const Step& step, Batch& batch) {
    if (any_.load(std::memory_order_relaxed)) catch_events(step, batch);
  }

 private:
  struct Open {
    Tap tap;
    Millis asked = 0;
    std::vector<std::string> caught;
    size_t bytes = 0;
  };

  void catch_events(const Step& step, Batch& batch);
  void close_abandoned();

  const JobPlan& plan_;
  const Clock& clock_;
  std::atomic<bool> any_ = false;
  std::mutex mutex_;
  std::map<std::string, Open> open_;
};

/// The step's port of that name, which may be "dead-letter".
std::optional<PortId> port_named(const JobPlan& plan, const Step& step, std::string_view name);

}  // namespace weir
