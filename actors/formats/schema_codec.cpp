#include "actors/formats/schema_codec.hpp"

#include "actors/formats/schema_registry.hpp"
#include "actors/steps/operator.hpp"
#include "messages/bytes.hpp"

namespace weir {
namespace {

/// A registry's frame is this byte and a schema's id.
constexpr uint8_t magic_byte = 0;
constexpr size_t frame_size = 5;

}  // namespace

template <class Use>
SchemaCodec::Refusal SchemaCodec::with_schema(std::string_view& bytes, Arena& arena, Use use) try {
  int32_t id = 0;
  if (spec_.registry) {
    ByteReader frame(bytes);
    if (bytes.size() < frame_size || frame.get<uint8_t>() != magic_byte)
      throw FormatError("it does not begin with a zero byte and a schema id");
    id = frame.get<int32_t>();
    bytes.remove_prefix(frame_size);
  }
  if (last_ == nullptr || last_->id != id) {
    if (auto refusal = look_up(id, arena)) return refusal;
  }
  use(*last_);
  return std::nullopt;
} catch (const FormatError& error) {
  const bool is_avro = spec_.language == Format::avro;
  const bool is_key = part_ == Part::key;
  const bool looks_framed = !spec_.registry && bytes.size() >= frame_size && bytes[0] == magic_byte;
  return make_rejection(arena,
                        is_key    ? "invalid-key"
                        : is_avro ? "invalid-avro"
                                  : "invalid-protobuf",
                        "cannot read the {} as {}: {}{}", is_key ? "key" : "value",
                        is_avro ? "Avro" : "Protobuf", error.what(),
                        looks_framed ? "; if a registry framed it, name no schema file" : "");
}

SchemaCodec::Refusal SchemaCodec::look_up(int32_t id, Arena& arena) {
  if (!by_id_.contains(id)) {
    const Registered found = spec_.registry
                                 ? SchemaRegistry::of(*spec_.registry).by_id(id, spec_.language)
                                 : Registered{.schema = spec_.from_file};
    if (!found.schema) return Rejection{found.reason, arena.copy(found.why)};
    by_id_[id] = {id, found.schema};
  }
  last_ = &by_id_[id];
  return std::nullopt;
}

SchemaCodec::Refusal SchemaCodec::fill(std::string_view bytes, const FieldTable& table,
                                       Value* slots, Arena& arena) {
  Kind kind = Kind::object;
  auto refusal = with_schema(bytes, arena, [&](Known& known) {
    if (!known.bound) known.bound = known.schema->bind(table);
    kind = known.bound->fill(bytes, slots, arena);
  });
  if (kind == Kind::object) return refusal;
  return Rejection{"not-an-object", "an event is a record, a map or a message, and this is not"};
}

SchemaCodec::Refusal SchemaCodec::read(std::string_view bytes, Value& value, Arena& arena) {
  return with_schema(bytes, arena, [&](Known& known) { value = known.schema->read(bytes, arena); });
}

SchemaCodec::Refusal SchemaCodec::write(Value value, const std::string& topic, bool names_topic,
                                        std::string_view& bytes, Arena& arena) {
  const char* part = part_ == Part::key ? "key" : "value";
  const Schema* schema = spec_.from_file.get();
  written_.clear();
  if (spec_.registry) {
    auto known = by_topic_.find(topic);
    if (known == by_topic_.end()) {
      const Registered found =
          SchemaRegistry::of(*spec_.registry)
              .latest(subject_of(spec_, topic, part), spec_.language, spec_.message);
      if (!found.schema && (names_topic || !spec_.subject.empty()))
        throw Failure(Remedy::halt, "{}; register the schema that the sink is to write", found.why);
      if (!found.schema) return Rejection{found.reason, arena.copy(found.why)};
      known = by_topic_.emplace(topic, Known{found.id, found.schema}).first;
    }
    schema = known->second.schema.get();
    ByteWriter(written_).put(magic_byte, known->second.id);
  }
  try {
    schema->write(value, written_, arena);
  } catch (const Misfit& misfit) {
    return make_rejection(arena, "schema-mismatch", "the {} does not fit its schema: {}", part,
                          misfit.what());
  } catch (const FormatError& error) {
    return make_rejection(arena, "unwritable", "cannot write the {}: {}", part, error.what());
  }
  bytes = written_;
  return std::nullopt;
}

SchemaCodec::Refusal SchemaCodec::normalize(Value& value, Arena& arena) {
  std::string_view bytes;
  if (auto refusal = write(value, {}, true, bytes, arena)) return refusal;
  return read(arena.copy(bytes), value, arena);
}

bool SchemaCodec::passes_on(const std::optional<SchemaSpec>& source) const {
  return source && source->language == spec_.language && source->file == spec_.file &&
         spec_.subject.empty() &&
         (spec_.registry ? spec_.message.empty() : source->message == spec_.message);
}

}  // namespace weir
