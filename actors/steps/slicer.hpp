#pragma once

#include <string>
#include <vector>

#include "actors/steps/operator.hpp"

namespace weir {

/// The route's last stop: deals a batch's events out to the shards, as `batch.slices`.
class Slicer final : public Operator {
 public:
  explicit Slicer(const JobPlan& plan) : plan_(plan) {}

  void process(Batch& batch) override;

 private:
  void send_home(PortId port, Batch& batch) const;
  void send_by_key(const Step& step, Batch& batch);
  void attach_key(const std::vector<Expression>& parts, Event& event, Arena& arena);

  const JobPlan& plan_;
  std::vector<Event*> merged_;
  std::string key_;
};

}  // namespace weir
