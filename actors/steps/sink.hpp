#pragma once

#include <optional>
#include <string>

#include "actors/formats/record_encoder.hpp"
#include "actors/steps/operator.hpp"
#include "actors/steps/outbox.hpp"
#include "actors/steps/topics.hpp"

namespace weir {

bool allows(const SinkSpec& sink, const std::string& topic);

/// A sink or side output. It makes a dead letter of anything that its target would refuse, so
/// that no single event can fail a transaction.
class Sink final : public StepOperator {
 public:
  Sink(const JobPlan& plan, const Step& step, Topics& topics);

  void cut(Cut& cut) override { outbox_.hand_over(cut); }

 private:
  using Refusal = std::optional<Rejection>;

  void process(Events events, Batch& batch) override;
  Refusal write(const Event& event, Batch& batch);

  Outbox::Tray* destination(const Event& event, Refusal& why_none, Arena& arena);
  Refusal open(Value name, Arena& arena);
  Outbox::Tray* fixed(const std::string& topic);

  Refusal apply_options(const Event& event, const std::string& topic, Output& output, Batch& batch);
  Refusal fit_topic(const Target& target, Output& output, Batch& batch);
  Refusal fit_line(const Event& event, Output& output, Arena& arena) const;

  const SinkSpec& spec_;
  Topics& topics_;
  RecordEncoder encoder_;
  Outbox outbox_;
  std::string headers_;
};

}  // namespace weir
