#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>

#include "messages/time.hpp"

namespace weir {

using ShardId = uint32_t;

/// One ordered stream of records: a topic's partition, or a file given to a source step.
struct Input {
  std::string topic;
  int32_t partition = 0;
  std::string file;  ///< Empty on Kafka.
  std::string step;  ///< The source that reads `file`.

  auto operator<=>(const Input&) const = default;
};

/// How far an input has been applied.
struct Position {
  /// Raised when a file's content is replaced, which starts it over. Always 0 on Kafka.
  uint32_t incarnation = 0;
  /// The first Kafka offset, or byte of a file, that is not yet applied.
  int64_t offset = 0;
  /// A hash of the file's bytes before `offset`.
  uint64_t digest = 0;

  auto operator<=>(const Position&) const = default;
};

/// An input that is not listed stands at its beginning.
using Positions = std::map<Input, Position>;

/// The part of an input that one batch covers.
struct Range {
  Input input;
  int64_t from = 0;
  Position to;
  /// By `to`, the input is read to where it ended at this time. `forever` is the end of a file.
  Millis complete_until = never;
};

}  // namespace weir
