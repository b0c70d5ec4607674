#pragma once

#include <string>

#include "actors/replay/replayer.hpp"
#include "app/config_arguments.hpp"

namespace weir {

struct ReplayArguments {
  ConfigArguments config;
  ReplayRequest request;
  std::string since;
  std::string until;
};

void replay_command(const ReplayArguments& arguments);

}  // namespace weir
