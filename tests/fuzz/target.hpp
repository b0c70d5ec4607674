#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"

namespace weir::fuzz {

using Inputs = std::vector<std::string>;

struct Target {
  /// Takes any bytes, and says whether the parser accepted them. Whatever it throws is a finding.
  bool (*run)(std::string_view bytes);
  /// Inputs that the parser accepts.
  Inputs (*seeds)();
};

extern const Target configs, events, expressions, slices, state;

inline const std::map<std::string, const Target*> targets{{"config", &configs},
                                                          {"events", &events},
                                                          {"expressions", &expressions},
                                                          {"slices", &slices},
                                                          {"state", &state}};

inline const std::filesystem::path source_dir = WEIR_SOURCE_DIR;

inline std::string read_file(const std::filesystem::path& file) {
  return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

/// Removes the first byte, and gives a number below `choices` for it. The digits count from 0.
inline size_t take_choice(std::string_view& bytes, size_t choices) {
  if (bytes.empty()) return 0;
  const auto first = static_cast<uint8_t>(bytes.front() - '0');
  bytes.remove_prefix(1);
  return first % choices;
}

inline std::string with_choice(size_t choice, std::string_view bytes) {
  return static_cast<char>('0' + choice) + std::string(bytes);
}

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

inline void require_json(std::string_view text) {
  Arena arena;
  Value root;
  const auto refusal = parse_json(text, root, arena);
  require(!refusal, "what weir writes as JSON is JSON");
}

}  // namespace weir::fuzz
