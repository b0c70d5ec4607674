#pragma once

#include <vector>

#include "config/plan.hpp"
#include "messages/batch.hpp"

namespace weir {

bool has_replays(const Batch& batch);

/// Puts the replayed events that `step` is done with on their ports, and returns the others, which
/// it keeps in `rest`.
Events take_shortcuts(const JobPlan& plan, const Step& step, Events events, Batch& batch,
                      std::vector<Event*>& rest);

}  // namespace weir
