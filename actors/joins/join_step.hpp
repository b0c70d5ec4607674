#pragma once

#include "config/step_options.hpp"

namespace weir {

/// The step type `join`.
StepType join_step();

}  // namespace weir
