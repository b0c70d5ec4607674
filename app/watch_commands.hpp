#pragma once

#include <string>
#include <vector>

#include "app/config_arguments.hpp"

// Commands that watch a running node. Their config is optional: it only says where the node is.

namespace weir {

struct TopArguments {
  ConfigArguments config;
  std::string node;
  bool once = false;
};

/// `weir top`: rates, lag and nodes, redrawn every second on a terminal.
void top_command(const TopArguments& arguments);

struct TapArguments {
  ConfigArguments config;
  std::string node;
  std::string port;  ///< STEP or STEP.PORT.
  unsigned rate = 100;
  size_t count = SIZE_MAX;
};

/// `weir tap`: prints a sample of the events on a port.
void tap_command(const TapArguments& arguments);

}  // namespace weir
