#pragma once

#include <map>
#include <string>

#include "actors/steps/event_packer.hpp"
#include "actors/steps/keyer.hpp"
#include "actors/steps/outbox.hpp"
#include "actors/steps/shard_setting.hpp"
#include "actors/steps/step_clock.hpp"

// The two ends of a link between stages. Each shard writes to its own partition: events with their
// key and time worked out, and between them marks that say how far time has come.

namespace weir {

class LinkWriter final : public Operator {
 public:
  LinkWriter(const JobPlan& plan, const Link& link, const ShardSetting& setting);

  void process(Batch& batch) override;
  void cut(Cut& cut) override;

 private:
  struct Mark {
    Millis watermark = never;
    Millis complete_until = never;
    bool idle = false;
  };

  void write_event(const Event& event, Batch& batch);
  void write_mark_if_due(Batch& batch);
  void write_mark(const Mark& mark, Batch& batch);
  bool write(Batch& batch);
  Outbox::Tray& tray();

  const Step& step_;
  const Link& link_;
  Topics& topics_;
  ShardId shard_;
  Keyer keyer_;
  StepClock clock_;
  EventPacker packer_;
  Outbox outbox_;
  std::optional<Mark> last_mark_;
  std::string record_;
};

/// A later stage's whole route, but for the slicer: puts the linked events on the step's inlet.
class LinkReader final : public Operator {
 public:
  explicit LinkReader(const JobPlan& plan)
      : plan_(plan), inlet_(*plan.steps[plan.links_in.front().step].inlet) {}

  void process(Batch& batch) override;

 private:
  const JobPlan& plan_;
  PortId inlet_;
};

}  // namespace weir
