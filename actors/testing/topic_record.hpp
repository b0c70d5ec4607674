#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "messages/time.hpp"

namespace weir::testing {

/// A key, value or header, which may be null.
using Bytes = std::optional<std::string>;
using Headers = std::vector<std::pair<std::string, Bytes>>;

struct TopicRecord {
  Bytes value;  ///< None is a tombstone.
  Bytes key;
  Headers headers;
  std::optional<Millis> timestamp;  ///< If a pushed record has none, it gets the clock's time.
  int32_t partition = 0;            ///< In output, the shard that wrote the record.
};

struct TopicSettings {
  int32_t partitions = 1;  ///< Of an input.
  bool missing = false;
  bool compacted = false;
  size_t max_bytes = std::numeric_limits<size_t>::max();
  Millis retention = forever;
};

}  // namespace weir::testing
