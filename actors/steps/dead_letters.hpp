#pragma once

#include <string>

#include "actors/steps/operator.hpp"
#include "actors/steps/outbox.hpp"
#include "actors/steps/topics.hpp"

namespace weir {

/// A shard's last stop: writes the events on every dead-letter port to the dead-letter topic.
class DeadLetters final : public Operator {
 public:
  DeadLetters(const JobPlan& plan, Topics& topics) : plan_(plan), topics_(topics) {}

  void process(Batch& batch) override;
  void cut(Cut& cut) override { outbox_.hand_over(cut); }

 private:
  void write(const Event& event, const Step& step, Batch& batch);

  const JobPlan& plan_;
  Topics& topics_;
  Outbox outbox_;
};

}  // namespace weir
