#include "actors/fault_points.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>

namespace weir {

std::string fault_point(std::string_view point) {
  static const char* const file = std::getenv("WEIR_FAULT_FILE");
  if (file == nullptr) return {};
  std::string wanted;
  std::string action;
  std::ifstream(file) >> wanted >> action;
  if (wanted != point || action.empty() || ::unlink(file) != 0) return {};
  if (action == "stop") std::raise(SIGSTOP);
  if (action == "kill") std::raise(SIGKILL);
  return action;
}

}  // namespace weir
