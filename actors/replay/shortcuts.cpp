#include "actors/replay/shortcuts.hpp"

#include <algorithm>

#include "actors/monitor/taps.hpp"
#include "messages/headers.hpp"
#include "messages/replay.hpp"

namespace weir {

bool has_replays(const Batch& batch) {
  return batch.records && std::ranges::any_of(batch.records->ranges, is_replay, &Range::input);
}

std::vector<Event*> take_shortcuts(const JobPlan& plan, const Step& step, Events events,
                                   Batch& batch) {
  std::vector<Event*> rest;
  for (Event* event : events) {
    const auto replay = replay_of(*event->record);
    const auto name = replay ? find_header(replay->shortcuts, step.name) : std::nullopt;
    const auto port = name ? port_named(plan, step, *name) : std::nullopt;
    if (!port) {
      rest.push_back(event);
      continue;
    }
    // Its key stays recorded, which a further dead letter must say again.
    if (*name == "out") event->survived = batch.arena.make(true);
    batch.ports[*port].push_back(event);
  }
  return rest;
}

}  // namespace weir
