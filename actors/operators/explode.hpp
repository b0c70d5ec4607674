#pragma once

#include "config/step_options.hpp"

namespace weir {

/// `type: explode`: an event for each element of an array.
StepType explode_step();

}  // namespace weir
