#pragma once

#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "config/plan.hpp"
#include "messages/batch.hpp"
#include "messages/cut.hpp"
#include "messages/key_question.hpp"

namespace weir {

/// What a step actor runs: plain logic, which one thread at a time calls.
class Operator {
 public:
  virtual ~Operator() = default;

  virtual void process(Batch& batch) = 0;

  /// Adds what was gathered since the last cut. By now that one has committed.
  virtual void cut(Cut& /*cut*/) {}

  /// Called between batches. What it forgets goes into the next cut.
  virtual void answer(KeyQuestion& /*question*/) {}
};

/// A keyed step reads its inlet, since the slicer has taken its inputs.
inline std::span<const PortId> ports_read_by(const Step& step) {
  return step.inlet ? std::span(&*step.inlet, 1) : std::span(step.inputs);
}

/// Merges the events from `middle` on into those before.
void merge_by_order(std::vector<Event*>& events, ptrdiff_t middle);

/// The events on `ports`, in order. A union is built in `merged`.
Events gather(const Batch& batch, std::span<const PortId> ports, std::vector<Event*>& merged);

template <class... Args>
[[gnu::noinline]] Rejection make_rejection(Arena& arena, std::string_view reason,
                                           fmt::format_string<Args...> format, Args&&... args) {
  return {reason, arena.copy(fmt::format(format, std::forward<Args>(args)...))};
}

/// For an expression that gave an error, or something other than the `wanted` type.
Rejection expression_failed(const Expression& expression, Value result, std::string_view wanted,
                            Arena& arena);

void add_dead_letter(Batch& batch, const Step& step, const Event& event, const Rejection& why);

/// The operator of one step of the config.
class StepOperator : public Operator {
 public:
  explicit StepOperator(const JobPlan& plan, const Step& step) : plan_(plan), step_(step) {}

  void process(Batch& batch) final;

 protected:
  virtual void process(Events events, Batch& batch) = 0;

  const JobPlan& plan() const { return plan_; }
  const Step& step() const { return step_; }
  uint32_t index() const { return static_cast<uint32_t>(&step_ - plan_.steps.data()); }

  /// `port` counts in the order that the step's spec lists its ports.
  void emit(Batch& batch, size_t port, Event* event) const {
    batch.ports[step_.ports[port]].push_back(event);
  }
  void dead_letter(Batch& batch, const Event& event, const Rejection& why) const {
    add_dead_letter(batch, step_, event, why);
  }

 private:
  const JobPlan& plan_;
  const Step& step_;
  std::vector<Event*> merged_;
};

}  // namespace weir
