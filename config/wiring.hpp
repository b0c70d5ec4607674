#pragma once

#include <vector>

#include "config/step_options.hpp"
#include "config/step_reader.hpp"

namespace weir::config {

inline constexpr size_t max_steps = 500;

/// Reads a job's `steps`, orders them and connects their ports. Returns the topics they write to.
/// After a mistake, `job` is fit only for further checks.
std::vector<Output> read_steps(const Option& steps, const std::vector<StepType>& added_types,
                               JobPlan& job);

}  // namespace weir::config
