#pragma once

#include "app/config_arguments.hpp"

namespace weir {

struct CheckArguments {
  ConfigArguments config;
  bool connect = false;
  double rate = 0;  ///< New keys a second, to size state by.
};

void check_command(const CheckArguments& arguments);

}  // namespace weir
