#pragma once

#include "app/command_help.hpp"

namespace weir {

/// For a command line up to the cursor, lists the words that its last one may become: one a line,
/// each with a tab and its purpose. Given none, a shell offers files.
std::string completions(const CommandHelp& program, const std::string& line);

}  // namespace weir
