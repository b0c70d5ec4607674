#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/testing/topic_record.hpp"

namespace weir::testing {

/// A record that a test waits for. What it leaves unset may be anything.
struct ExpectedRecord {
  Bytes value;
  bool is_json = true;  ///< Else `value` must match byte for byte.
  std::optional<Bytes> key;
  std::optional<Headers> headers;
  std::optional<Millis> timestamp;
  int line = 0;
};

struct Comparison {
  bool in_order = false;
  bool partial = false;  ///< Objects may have members beside the expected ones.
};

/// One line for each record that is missing, unexpected or out of order. None if all is well.
std::vector<std::string> diff_records(const std::vector<ExpectedRecord>& expected,
                                      const std::vector<TopicRecord>& actual, Comparison how = {});

}  // namespace weir::testing
