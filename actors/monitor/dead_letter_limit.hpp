#pragma once

#include <vector>

#include "config/plan.hpp"
#include "messages/cut.hpp"

namespace weir {

/// Enforces a job's `dead-letter-limit`. It judges each step by itself, since a step's input and
/// its dead letters are counted on the same node, however shards are spread.
class DeadLetterLimit {
 public:
  explicit DeadLetterLimit(const JobPlan& plan) : plan_(plan), recent_(plan.steps.size()) {}

  /// Throws Failure if these cuts, which are not yet committed, would pass the limit.
  void check(const Cuts& cuts);

 private:
  struct Recent {
    double taken = 0;
    double dead = 0;
  };

  [[noreturn]] void halt(const Step& step, const Recent& recent, const Cuts& cuts) const;

  const JobPlan& plan_;
  std::vector<Recent> recent_;  ///< By step.
};

}  // namespace weir
