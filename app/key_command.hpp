#pragma once

#include <string>
#include <vector>

#include "app/config_arguments.hpp"

namespace weir {

struct KeyArguments {
  ConfigArguments config;
  bool forget = false;
  std::string step;
  std::vector<std::string> parts;
  std::string node;
  std::string state_dir;
  bool json = false;
};

/// `weir state why` and `weir state forget`.
void key_command(const KeyArguments& arguments);

}  // namespace weir
