#include "actors/steps/operator.hpp"

#include <algorithm>

#include "actors/api/operator.hpp"
#include "actors/replay/shortcuts.hpp"

namespace weir {
namespace {

constexpr auto place_of = [](const Event* event) { return event->place_in_batch(); };

}  // namespace

void merge_by_order(std::vector<Event*>& events, ptrdiff_t middle) {
  std::ranges::inplace_merge(events, events.begin() + middle, {}, place_of);
}

Events gather(const Batch& batch, std::span<const PortId> ports, std::vector<Event*>& merged) {
  const auto has_events = [&](PortId port) { return !batch.ports[port].empty(); };
  if (std::ranges::count_if(ports, has_events) == 1) {
    return batch.ports[*std::ranges::find_if(ports, has_events)];
  }
  merged.clear();
  for (const PortId port : ports) {
    const auto& events = batch.ports[port];
    merged.insert(merged.end(), events.begin(), events.end());
    merge_by_order(merged, std::ssize(merged) - std::ssize(events));
  }
  return merged;
}

Rejection expression_failed(const Expression& expression, Value result, std::string_view wanted,
                            Arena& arena) {
  constexpr std::string_view reason = "expression-failed";
  if (result.is(Kind::error)) {
    return make_rejection(arena, reason, "{}: {}", expression.text(), result.text());
  }
  return {reason, arena.copy(api::wrong_type(expression.text(), wanted, result).what())};
}

void StepOperator::process(Batch& batch) {
  const Events events = gather(batch, ports_read_by(step_), merged_);
  batch.ports[step_.ports.front()].reserve(events.size());
  if (has_replays(batch)) {
    process(take_shortcuts(plan_, step_, events, batch), batch);
    for (const PortId port : step_.ports) std::ranges::stable_sort(batch.ports[port], {}, place_of);
  } else {
    process(events, batch);
  }

  for (const PortId port : step_.ports) {
    if (plan_.ports[port].fate != Fate::unrouted || batch.ports[port].empty()) continue;
    const Rejection why = make_rejection(batch.arena, "unrouted", "no step reads {}.{}", step_.name,
                                         plan_.ports[port].name);
    for (const Event* event : batch.ports[port]) dead_letter(batch, *event, why);
    batch.ports[port].clear();
  }
}

void add_dead_letter(Batch& batch, const Step& step, const Event& event, const Rejection& why) {
  Event* letter = batch.arena.make(event);
  letter->rejection = batch.arena.make(why);
  batch.ports[step.dead_letter].push_back(letter);
}

}  // namespace weir
