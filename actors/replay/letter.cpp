#include "actors/replay/letter.hpp"

#include <algorithm>

#include "config/base64.hpp"
#include "messages/headers.hpp"
#include "messages/json_reader.hpp"
#include "messages/number.hpp"

namespace weir {
namespace {

/// A JSON object's members. What is not there, or of another type, reads as nothing.
class Members {
 public:
  Members(Value object, Arena& arena) : arena_(arena) {
    if (object.is(Kind::object)) members_ = json_members(object, arena);
  }

  Value operator[](std::string_view name) const {
    const auto found = std::ranges::find(members_, name, &JsonMember::name);
    return found == members_.end() ? Value{} : found->value;
  }

  std::string_view bytes(const std::string& name) const {
    if (const Value text = (*this)[name]; text.is(Kind::string)) return text.text();
    const Value encoded = (*this)[name + "_base64"];
    return encoded.is(Kind::string) ? arena_.copy(from_base64(encoded.text())) : std::string_view{};
  }

  std::optional<int64_t> integer(std::string_view name) const {
    const Value value = (*this)[name];
    return value.is_numeric() ? exact_integer(value) : std::nullopt;
  }

  bool is_true(std::string_view name) const {
    const Value value = (*this)[name];
    return value.is(Kind::boolean) && value.as_boolean();
  }

 private:
  Arena& arena_;
  std::vector<JsonMember> members_;
};

std::string_view pack_headers(Value list, Arena& arena) {
  std::string packed;
  for (const JsonMember& item : json_members(list, arena)) {
    const Members header(item.value, arena);
    append_header(packed, header.bytes("name"), header.bytes("value"));
  }
  return arena.copy(packed);
}

}  // namespace

std::optional<Letter> Letter::read(std::string_view json, Arena& arena) try {
  const FieldTable no_fields;
  Value root;
  if (json.empty() || JsonReader(no_fields).read(json, nullptr, root, arena)) return std::nullopt;
  const Members members(root, arena);
  if (!members["headers"].is(Kind::array) || !members["step"].is(Kind::string)) return std::nullopt;

  Letter letter{.reason = members.bytes("reason"),
                .step = members.bytes("step"),
                .group = members.bytes("group"),
                .element = static_cast<uint32_t>(members.integer("element").value_or(0)),
                .recorded = members.is_true("recorded"),
                .truncated = members.is_true("truncated"),
                .record = {.timestamp = members.integer("timestamp").value_or(no_timestamp),
                           .key = members.bytes("key"),
                           .value = members.bytes("value"),
                           .headers = pack_headers(members["headers"], arena)}};
  const Members source(members["source"], arena);
  if (const auto offset = source.integer("offset")) {
    const auto partition = static_cast<int32_t>(source.integer("partition").value_or(0));
    letter.origin = {source.bytes("topic"), partition, *offset};
  }
  return letter;
} catch (const FormatError&) {
  return std::nullopt;
}

}  // namespace weir
