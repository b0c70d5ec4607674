#include "actors/testing/json_text.hpp"

#include <algorithm>
#include <vector>

#include <fmt/ranges.h>

#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"

namespace weir::testing {
namespace {

std::string canonical(Value json, Arena& arena) {
  if (json.is_null()) return "null";
  if (json.is(Kind::boolean)) return fmt::to_string(json.as_boolean());
  if (json.is_numeric()) return Decimal::of(json).text();
  if (json.is(Kind::string)) return json_string(json.text());
  const bool is_object = json.is(Kind::object);
  auto members = json_members(json, arena);
  if (is_object) std::ranges::sort(members, {}, &JsonMember::name);
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const auto& [name, value] : members)
    parts.push_back((is_object ? json_string(name) + ':' : "") + canonical(value, arena));
  return is_object ? fmt::format("{{{}}}", fmt::join(parts, ","))
                   : fmt::format("[{}]", fmt::join(parts, ","));
}

bool includes(Value whole, Value part, Arena& arena) {
  if (whole.kind() != part.kind()) return false;
  if (part.is(Kind::array)) {
    return std::ranges::equal(json_members(whole, arena), json_members(part, arena),
                              [&](const auto& one, const auto& other) {
                                return includes(one.value, other.value, arena);
                              });
  }
  if (!part.is(Kind::object)) return canonical(whole, arena) == canonical(part, arena);
  const JsonObject members(whole, arena);
  return std::ranges::all_of(json_members(part, arena), [&](const JsonMember& wanted) {
    return includes(members[wanted.name], wanted.value, arena);
  });
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

std::optional<std::string> canonical_json(std::string_view text) {
  Arena arena;
  Value json;
  return parse_json(text, json, arena) ? std::nullopt : std::optional(canonical(json, arena));
}

bool json_includes(std::string_view whole, std::string_view part) {
  Arena arena;
  Value whole_json;
  Value part_json;
  return !parse_json(whole, whole_json, arena) && !parse_json(part, part_json, arena) &&
         includes(whole_json, part_json, arena);
}

std::string string_member(std::string_view object, const std::string& name) {
  Arena arena;
  Value json;
  parse_json(object, json, arena);
  return std::string(JsonObject(json, arena).string(name).value_or(""));
}

}  // namespace weir::testing
