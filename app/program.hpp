#pragma once

#include <vector>

#include "config/step_options.hpp"

namespace weir {

/// All of weir's command line, with further types of step. Returns the exit code.
int run_program(int argc, char** argv, const std::vector<StepType>& step_types = {});

}  // namespace weir
