#pragma once

#include <vector>

#include "config/plan.hpp"

namespace weir {

/// Leaves room in a topic's name for two steps' names.
inline constexpr size_t longest_staged_group = 100;

bool has_stages(const JobPlan& job);

/// The plans that run a job, upstream first. A shard cannot hand events to another key's shard
/// within its transaction, so each keyed step that follows another heads a stage of its own, with
/// its own group and changelog. A stateless step runs in every stage that feeds it.
///
/// Every stage keeps all the job's steps and ports, so that their numbers mean the same in each.
std::vector<JobPlan> stages_of(const JobPlan& job);

}  // namespace weir
