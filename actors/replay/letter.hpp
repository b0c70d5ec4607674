#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "messages/arena.hpp"
#include "messages/replay.hpp"

namespace weir {

/// A dead letter, read back. Its text lies in the JSON or in the arena that it was read with.
struct Letter {
  /// None unless `json` is a dead letter.
  static std::optional<Letter> read(std::string_view json, Arena& arena);

  std::string_view reason;
  std::string_view step;
  std::string_view group;
  std::optional<Origin> origin;  ///< None if an operator made the record.
  uint32_t element = 0;
  bool recorded = false;
  bool truncated = false;
  Record record;
};

}  // namespace weir
