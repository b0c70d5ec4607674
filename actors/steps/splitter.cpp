#include "actors/steps/splitter.hpp"

#include "actors/steps/prefetch_events.hpp"
#include "config/condition.hpp"

namespace weir {

Splitter::Splitter(const JobPlan& plan, const Step& step, const FilterSpec& filter)
    : StepOperator(plan, step), conditions_{filter.where} {}

Splitter::Splitter(const JobPlan& plan, const Step& step, const SplitSpec& split)
    : StepOperator(plan, step) {
  for (const NamedExpression& route : split.routes) conditions_.push_back(route.value);
}

void Splitter::process(Events events, Batch& batch) {
  for (size_t index = 0; Event * event : events) {
    prefetch_events(events, index++);
    route(event, batch);
  }
}

void Splitter::route(Event* event, Batch& batch) const {
  size_t port = 0;
  for (const Expression& condition : conditions_) {
    const Value result = condition.evaluate(*event, batch.arena);
    const auto met = truth(result);
    if (!met) {
      dead_letter(batch, *event,
                  expression_failed(condition, result, "true or false", batch.arena));
      return;
    }
    if (*met) break;
    ++port;
  }
  emit(batch, port, event);
}

}  // namespace weir
