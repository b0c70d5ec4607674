#pragma once

#include <string_view>
#include <vector>

#include "config/plan.hpp"
#include "messages/batch.hpp"

namespace weir {

/// The port of a step whose branch a replayed event has already been through.
inline constexpr std::string_view skipped_port = "replay-skipped";

bool has_replays(const Batch& batch);

/// Puts the replayed events that `step` is done with on their ports, and returns the others, which
/// it keeps in `rest`.
Events take_shortcuts(const JobPlan& plan, const Step& step, Events events, Batch& batch,
                      std::vector<Event*>& rest);

}  // namespace weir
