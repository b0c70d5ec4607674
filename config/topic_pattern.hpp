#pragma once

#include <string>

#include "config/plan.hpp"

namespace weir {

/// Has no `topic-pattern` take in a topic of Kafka's or weir's own, nor one that the job names as
/// an output. Loading does this once all steps are known.
void keep_patterns_off_own_topics(JobPlan& job);

/// Whether a source's `topic-pattern` makes the topic an input.
bool matches_a_pattern(const JobPlan& job, const std::string& topic);

bool has_patterns(const JobPlan& job);

}  // namespace weir
