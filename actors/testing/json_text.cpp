#include "actors/testing/json_text.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include <fmt/ranges.h>
#include <rapidjson/document.h>

#include "messages/json_writer.hpp"

namespace weir::testing {
namespace {

using Json = rapidjson::Value;

/// Raw payloads can nest deeply enough to exhaust the stack.
constexpr int deepest = 1'000;

std::string_view text_of(const Json& string) {
  return {string.GetString(), string.GetStringLength()};
}

/// The last of a repeated name wins.
std::map<std::string_view, const Json*> members_of(const Json& object) {
  std::map<std::string_view, const Json*> members;
  for (const auto& member : object.GetObject()) members[text_of(member.name)] = &member.value;
  return members;
}

bool fits(const Json& json, int depth) {
  const auto child_fits = [&](const Json& child) { return fits(child, depth - 1); };
  if (json.IsArray()) return depth > 0 && std::all_of(json.Begin(), json.End(), child_fits);
  return !json.IsObject() ||
         (depth > 0 && std::all_of(json.MemberBegin(), json.MemberEnd(),
                                   [&](const auto& member) { return child_fits(member.value); }));
}

bool parse(std::string_view text, rapidjson::Document& document) {
  using namespace rapidjson;
  document.Parse<kParseIterativeFlag | kParseFullPrecisionFlag | kParseValidateEncodingFlag>(
      text.data(), text.size());
  // The parser takes a NUL for the end of the text.
  return !document.HasParseError() && text.find('\0') == std::string_view::npos &&
         fits(document, deepest);
}

std::string number(const Json& json) {
  if (json.IsInt64()) return fmt::to_string(json.GetInt64());
  if (json.IsUint64()) return fmt::to_string(json.GetUint64());
  const double real = json.GetDouble() + 0.0;  // Adding makes -0 into 0.
  const bool is_whole = real == std::trunc(real) && std::abs(real) < 0x1p64;
  return is_whole ? fmt::format("{:.0f}", real) : fmt::to_string(real);
}

std::string canonical(const Json& json) {
  if (json.IsNull()) return "null";
  if (json.IsBool()) return fmt::to_string(json.GetBool());
  if (json.IsNumber()) return number(json);
  if (json.IsString()) return json_string(text_of(json));
  std::vector<std::string> parts;
  if (json.IsArray()) {
    for (const Json& item : json.GetArray()) parts.push_back(canonical(item));
    return fmt::format("[{}]", fmt::join(parts, ","));
  }
  for (const auto& [name, value] : members_of(json))
    parts.push_back(json_string(name) + ':' + canonical(*value));
  return fmt::format("{{{}}}", fmt::join(parts, ","));
}

bool includes(const Json& whole, const Json& part) {
  if (whole.IsArray() && part.IsArray())
    return std::equal(whole.Begin(), whole.End(), part.Begin(), part.End(), includes);
  if (!whole.IsObject() || !part.IsObject()) return canonical(whole) == canonical(part);
  const auto members = members_of(whole);
  return std::ranges::all_of(members_of(part), [&](const auto& wanted) {
    const auto found = members.find(wanted.first);
    return found != members.end() && includes(*found->second, *wanted.second);
  });
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

std::optional<std::string> canonical_json(std::string_view text) {
  rapidjson::Document document;
  return parse(text, document) ? std::optional(canonical(document)) : std::nullopt;
}

bool json_includes(std::string_view whole, std::string_view part) {
  rapidjson::Document whole_document;
  rapidjson::Document part_document;
  return parse(whole, whole_document) && parse(part, part_document) &&
         includes(whole_document, part_document);
}

std::string string_member(std::string_view object, const std::string& name) {
  rapidjson::Document document;
  if (!parse(object, document) || !document.IsObject()) return "";
  const Json* value = members_of(document)[name];
  return value != nullptr && value->IsString() ? std::string(text_of(*value)) : "";
}

}  // namespace weir::testing
