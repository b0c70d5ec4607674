#pragma once

#include <string>
#include <vector>

#include "config/plan.hpp"
#include "config/step_options.hpp"

namespace weir {

/// What every command takes to name a config.
struct ConfigArguments {
  std::string file;
  std::vector<std::string> overrides;
  std::vector<std::string> jobs;
  std::vector<StepType> step_types;  ///< Those of the user's own binary.
};

Plan load(const ConfigArguments& arguments);

}  // namespace weir
