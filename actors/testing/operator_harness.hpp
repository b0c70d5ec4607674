#pragma once

#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "actors/testing/job_driver.hpp"

namespace weir::testing {

/// Tests one step type under GoogleTest, in a job of one shard that is built round it. Each call
/// returns once the operator has done all that it calls for.
///
/// Events do not move the watermark here; only advance_watermark() does. A dead letter that the
/// test does not take fails it.
class OperatorHarness {
 public:
  /// `options` is the step's YAML, without `type` and inputs. A mistake in it throws ConfigError.
  explicit OperatorHarness(const StepType& type, std::string_view options = {},
                           Millis start_time = default_start_time);
  ~OperatorHarness();

  void push(std::string json) { push_record("input", {std::move(json)}); }
  void push_left(std::string json) { push_record("left", {std::move(json)}); }
  void push_right(std::string json) { push_record("right", {std::move(json)}); }
  /// `input` is "input", "left" or "right".
  void push_record(const std::string& input, TopicRecord record);

  Millis now() const { return driver_.now(); }
  void advance_clock(Millis duration) { driver_.advance(duration); }
  /// Also does what snapshot_and_restore() does.
  void advance_watermark(Millis time);
  /// Ends the input, which fires every timer.
  void end() { driver_.end(); }

  /// Commits, destroys the operator, and makes a new one on the stored state and timers.
  void snapshot_and_restore();

  /// What has left on a port and is not yet taken, in order.
  std::vector<TopicRecord> take(const std::string& port = "out");
  std::vector<DeadLetter> take_dead_letters() { return driver_.take_dead_letters(); }
  /// Takes a port's events, and fails the test unless they are these JSON values, in this order.
  void expect(const std::string& port, const std::vector<std::string>& events,
              std::source_location caller = std::source_location::current());

  /// A counter of the operator's, or the ledger's figure for "in", a port or "dead-letter".
  int64_t count(const std::string& name);

 private:
  JobDriver driver_;
};

}  // namespace weir::testing
