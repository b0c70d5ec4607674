#pragma once

#include "app/command_help.hpp"

namespace weir {

/// In roff.
std::string man_page(const CommandHelp& program);

}  // namespace weir
