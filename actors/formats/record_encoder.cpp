#include "actors/formats/record_encoder.hpp"

#include "actors/steps/event_json.hpp"
#include "actors/steps/field_reader.hpp"
#include "actors/steps/operator.hpp"
#include "messages/bytes.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"

namespace weir {

std::string_view to_bytes(Value value, Arena& arena) {
  if (value.is_null()) return {};
  if (value.is(Kind::string)) return value.text().empty() ? "" : value.text();
  std::string json;
  static_cast<void>(append_json(json, value));  // Only strings and errors can fail.
  return arena.copy(json);
}

RecordEncoder::RecordEncoder(const JobPlan& plan, const SinkSpec& spec)
    : plan_(plan), spec_(spec), sources_(plan) {
  if (spec.schema) values_.emplace(*spec.schema);
  if (spec.key_schema) keys_.emplace(*spec.key_schema, SchemaCodec::Part::key);
}

RecordEncoder::Refusal RecordEncoder::encode_value(const Event& event, const std::string& topic,
                                                   Output& output, Arena& arena) {
  if (is_null(event.value) || (!values_ && holds_json(plan_, event))) return std::nullopt;
  if (values_ && event.author != no_author) {
    const auto* source = std::get_if<SourceSpec>(&plan_.steps[event.author].spec);
    if (source != nullptr && values_->passes_on(source->schema)) return std::nullopt;
  }
  Value object = typed_object(plan_, event, arena);
  if (object.is_null()) return Rejection{"unwritable", "a raw value has no fields to write"};
  if (spec_.format != Format::json)
    return values_->write(object, topic, names(topic), output.value, arena);
  const Refusal refusal = values_ ? values_->normalize(object, arena) : std::nullopt;
  if (!refusal) output.value = to_bytes(object, arena);
  return refusal;
}

RecordEncoder::Refusal RecordEncoder::encode_key(const Event& event, Value key,
                                                 const std::string& topic, Output& output,
                                                 Arena& arena) {
  // Other bytes for the same key would go to another partition.
  if (const SourceSpec* source = spec_.carries_key ? sources_.source_of(*event.record) : nullptr) {
    if (keys_ ? keys_->passes_on(source->key_schema) : source->key_format == spec_.key_format)
      return std::nullopt;
  }
  if (key.is_null() || spec_.key_format == Format::raw) {
    output.key = to_bytes(key, arena);
    return std::nullopt;
  }
  if (keys_) return keys_->write(key, topic, names(topic), output.key, arena);

  key_.clear();
  if (spec_.key_format == Format::json) {
    if (!append_json(key_, key)) return Rejection{"invalid-key", "the key is not UTF-8 text"};
  } else if (const auto whole = key.is_numeric()       ? exact_integer(key)
                                : key.is(Kind::string) ? exact_integer(key.text())
                                                       : std::nullopt) {
    ByteWriter(key_).put(*whole);
  } else {
    return make_rejection(arena, "invalid-key", "the key must be a whole number of 64 bits, not {}",
                          excerpt(to_bytes(key, arena)));
  }
  output.key = key_;
  return std::nullopt;
}

}  // namespace weir
