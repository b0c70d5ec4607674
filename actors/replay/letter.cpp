#include "actors/replay/letter.hpp"

#include "config/base64.hpp"
#include "messages/headers.hpp"
#include "messages/json_reader.hpp"

namespace weir {
namespace {

class Members : public JsonObject {
 public:
  Members(Value object, Arena& arena) : JsonObject(object, arena), arena_(arena) {}

  std::string_view bytes(const std::string& name) const {
    if (const auto text = string(name)) return *text;
    const auto encoded = string(name + "_base64");
    return encoded ? arena_.copy(from_base64(*encoded)) : std::string_view{};
  }

 private:
  Arena& arena_;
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
  Value root;
  if (json.empty() || parse_json(json, root, arena)) return std::nullopt;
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
