#pragma once

#include <string>
#include <vector>

namespace weir {

/// What --help says of a command, for the man page and the shells.
struct CommandHelp {
  struct Argument {
    std::string name;
    std::string purpose;
    bool is_required = false;
    bool repeats = false;
  };

  struct Option {
    std::vector<std::string> names;  ///< With their dashes.
    std::string value;               ///< Empty for a flag. Choices are written a|b.
    std::string purpose;
  };

  std::string name;
  std::string purpose;
  std::vector<Argument> arguments;
  std::vector<Option> options;  ///< The commands within take them too.
  std::vector<CommandHelp> commands;
};

}  // namespace weir
