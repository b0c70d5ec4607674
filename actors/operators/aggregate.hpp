#pragma once

#include "config/step_options.hpp"

namespace weir {

/// `type: aggregate`: counts and sums by key and window.
StepType aggregate_step();

}  // namespace weir
