#pragma once

#include "app/config_arguments.hpp"

namespace weir {

struct StatusArguments {
  ConfigArguments config;
  std::string node;
  bool json = false;
};

/// `weir status`: each job's nodes, shards and lag, and if a node answers, its side outputs.
void status_command(const StatusArguments& arguments);

}  // namespace weir
