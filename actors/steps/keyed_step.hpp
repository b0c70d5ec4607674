#pragma once

#include "actors/steps/event_packer.hpp"
#include "actors/steps/operator.hpp"
#include "actors/steps/shard_setting.hpp"
#include "actors/steps/step_clock.hpp"

namespace weir {

/// One shard of a keyed step: its clock, and the way in for events that came by a link.
class KeyedStep : public StepOperator {
 public:
  KeyedStep(const JobPlan& plan, const Step& step, const ShardSetting& setting);

 protected:
  /// Each event with a timing already knows whether it is late.
  virtual void handle(Events events, Batch& batch) = 0;

  void reject_keyless(const Event& event, Batch& batch) const;

  StepClock& step_clock() { return clock_; }
  const StepClock& step_clock() const { return clock_; }
  EventPacker& packer() { return packer_; }

 private:
  void process(Events events, Batch& batch) final;

  StepClock clock_;
  EventPacker packer_;
};

}  // namespace weir
