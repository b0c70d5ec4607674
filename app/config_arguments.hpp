#pragma once

#include <string>
#include <vector>

#include "config/plan.hpp"

namespace weir {

/// What every command takes to name a config.
struct ConfigArguments {
  std::string file;
  std::vector<std::string> overrides;
  std::vector<std::string> jobs;
};

Plan load(const ConfigArguments& arguments);

}  // namespace weir
