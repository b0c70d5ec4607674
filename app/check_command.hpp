#pragma once

#include "app/config_arguments.hpp"

namespace weir {

/// `weir check`: loads the config, and says what it would run.
void check_command(const ConfigArguments& arguments);

}  // namespace weir
