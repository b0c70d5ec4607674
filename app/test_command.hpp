#pragma once

#include <string>
#include <vector>

#include "config/step_options.hpp"

namespace weir {

/// Runs job tests, once every file has been read with no mistake. True if all pass.
bool test_command(const std::vector<std::string>& files, const std::vector<StepType>& step_types);

}  // namespace weir
