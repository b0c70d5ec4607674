#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace weir::bench {

/// Kafka tells null from empty, in values, keys and headers.
using Bytes = std::optional<std::string>;

struct Record {
  Bytes value;
  Bytes key;
  std::vector<std::pair<std::string, Bytes>> headers;
  int64_t timestamp = 0;  ///< In milliseconds. Sending 0 means now.
  int32_t partition = 0;
  int64_t offset = 0;  ///< Set by reading.
};

}  // namespace weir::bench
