#pragma once

#include <vector>

#include "config/plan.hpp"
#include "messages/batch.hpp"

namespace weir {

bool has_replays(const Batch& batch);

/// Puts the replayed events that `step` is done with on their ports, and returns the others.
std::vector<Event*> take_shortcuts(const JobPlan& plan, const Step& step, Events events,
                                   Batch& batch);

}  // namespace weir
