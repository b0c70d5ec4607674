#pragma once

#include <string>
#include <vector>

#include "app/config_arguments.hpp"

namespace weir {

struct ImportArguments {
  ConfigArguments config;
  std::string step;
  std::vector<std::string> topics;
  std::vector<std::string> files;
  std::string key;
  std::string time;
  std::string where;
  std::string since;
  std::string state_dir;
  bool as_source = false;
};

/// `weir state import`
void import_command(const ImportArguments& arguments);

}  // namespace weir
