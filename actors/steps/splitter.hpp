#pragma once

#include <vector>

#include "actors/steps/operator.hpp"

namespace weir {

/// Sends each event to the port of the first condition that it meets, or else to the last port.
/// A filter is the case of one condition.
class Splitter final : public StepOperator {
 public:
  Splitter(const JobPlan& plan, const Step& step, const FilterSpec& filter);
  Splitter(const JobPlan& plan, const Step& step, const SplitSpec& split);

 private:
  void process(Events events, Batch& batch) override;
  void route(Event* event, Batch& batch) const;

  std::vector<Expression> conditions_;
};

}  // namespace weir
