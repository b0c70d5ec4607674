#pragma once

#include <map>

#include "actors/formats/schema_codec.hpp"
#include "config/plan.hpp"

namespace weir {

/// Reads record keys as the `key-format` of their source says.
class KeyReader {
 public:
  explicit KeyReader(const JobPlan& plan) : plan_(plan) {}

  /// Leaves `key` alone if the bytes are to be read as a string.
  std::optional<Rejection> read(const Record& record, Value& key, Arena& arena);

  /// Null for a record that an operator made, or that a file held.
  const SourceSpec* source_of(const Record& record);

 private:
  const JobPlan& plan_;
  std::map<std::string, const SourceSpec*, std::less<>> by_topic_;
  std::map<const SourceSpec*, SchemaCodec> codecs_;
};

}  // namespace weir
