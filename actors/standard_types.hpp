#pragma once

#include <vector>

#include "config/step_options.hpp"

namespace weir {

/// Adds weir's own steps that are built on the operator API.
std::vector<StepType> with_standard_types(std::vector<StepType> types);

}  // namespace weir
