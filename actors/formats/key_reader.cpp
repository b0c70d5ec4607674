#include "actors/formats/key_reader.hpp"

#include "actors/steps/operator.hpp"
#include "messages/bytes.hpp"
#include "messages/json_reader.hpp"
#include "messages/replay.hpp"

namespace weir {

std::optional<Rejection> KeyReader::read(const Record& record, Value& key, Arena& arena) {
  const SourceSpec* source = is_null(record.key) ? nullptr : source_of(record);
  if (source == nullptr || source->key_format == Format::raw) return std::nullopt;
  if (source->key_schema) {
    SchemaCodec& codec =
        codecs_.try_emplace(source, *source->key_schema, SchemaCodec::Part::key).first->second;
    return codec.read(record.key, key, arena);
  }
  if (source->key_format == Format::json) {
    Value parsed;
    const auto refusal = parse_json(record.key, parsed, arena);
    if (!refusal) key = parsed;
    if (!refusal || source->key_may_be_text) return std::nullopt;
    return make_rejection(arena, "invalid-key", "cannot read the key: {}", refusal->message);
  }
  if (record.key.size() != sizeof(int64_t)) {
    return make_rejection(arena, "invalid-key", "a long has 8 bytes, but the key has {}",
                          record.key.size());
  }
  key = Value::integer(ByteReader(record.key).get<int64_t>());
  return std::nullopt;
}

const SourceSpec* KeyReader::source_of(const Record& record) {
  const std::string_view topic = origin_of(record).topic;
  if (topic.empty() || !record.range->input.file.empty()) return nullptr;
  if (const auto known = by_topic_.find(topic); known != by_topic_.end()) return known->second;
  const Input input{std::string(topic)};
  const auto step = std::ranges::find_if(plan_.steps, [&](const Step& candidate) {
    return std::holds_alternative<SourceSpec>(candidate.spec) && candidate.reads(input);
  });
  return by_topic_[input.topic] =
             step == plan_.steps.end() ? nullptr : &std::get<SourceSpec>(step->spec);
}

}  // namespace weir
