#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace weir::testing {

/// Runs a shell command, and throws unless it succeeds.
inline void run_command(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor)
  if (std::system(command.c_str()) != 0) throw std::runtime_error("this failed: " + command);
}

/// Makes any text one word of a shell command.
inline std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

/// The command for one of the scripts in scripts/.
inline std::string script(const std::string& name) {
  return shell_word(WEIR_SOURCE_DIR "/scripts/" + name);
}

}  // namespace weir::testing
