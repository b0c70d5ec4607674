#pragma once

#include "app/config_arguments.hpp"

namespace weir {

struct StatusArguments {
  ConfigArguments config;
  bool json = false;
};

/// `weir status`: each job's nodes, shards and lag.
void status_command(const StatusArguments& arguments);

}  // namespace weir
