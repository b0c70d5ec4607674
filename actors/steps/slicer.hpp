#pragma once

#include <map>

#include "actors/steps/keyer.hpp"

namespace weir {

/// The route's last stop: deals a batch's events out to the shards, as `batch.slices`.
class Slicer final : public Operator {
 public:
  explicit Slicer(const JobPlan& plan);

  void process(Batch& batch) override;

 private:
  void mark_times(Batch& batch) const;
  void send_home(PortId port, Batch& batch) const;
  void send_by_key(PortId inlet, Events events, Batch& batch) const;

  const JobPlan& plan_;
  std::map<const Step*, Keyer> keyers_;
};

}  // namespace weir
