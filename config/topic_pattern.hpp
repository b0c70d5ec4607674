#pragma once

#include <string>

#include "config/plan.hpp"

namespace weir {

/// Whether a source's `topic-pattern` makes the topic an input. No pattern takes in a topic of
/// Kafka's or weir's own, nor one that the job names as an output.
bool matches_a_pattern(const JobPlan& job, const std::string& topic);

bool has_patterns(const JobPlan& job);

}  // namespace weir
