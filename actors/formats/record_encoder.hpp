#pragma once

#include "actors/formats/key_reader.hpp"
#include "actors/formats/schema_codec.hpp"
#include "messages/cut.hpp"

namespace weir {

/// A key's or header's bytes: a string as it is, null as null, anything else as JSON.
std::string_view to_bytes(Value value, Arena& arena);

/// Gives a sink's values and keys its `format` and `key-format`.
class RecordEncoder {
 public:
  using Refusal = std::optional<Rejection>;

  RecordEncoder(const JobPlan& plan, const SinkSpec& spec);

  // What these put in `output` lasts until the next call of the same one.

  Refusal encode_value(const Event& event, const std::string& topic, Output& output, Arena& arena);
  Refusal encode_key(const Event& event, Value key, const std::string& topic, Output& output,
                     Arena& arena);

 private:
  bool names(const std::string& topic) const {
    return !spec_.topic_from || topic == spec_.fallback;
  }

  const JobPlan& plan_;
  const SinkSpec& spec_;
  std::optional<SchemaCodec> values_;
  std::optional<SchemaCodec> keys_;
  KeyReader sources_;
  std::string key_;
};

}  // namespace weir
