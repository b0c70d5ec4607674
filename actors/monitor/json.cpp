#include "actors/monitor/json.hpp"

#include <charconv>

#include <fmt/ranges.h>

#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"

namespace weir {

std::string json_object(const JsonFields& fields) {
  std::string json = "{";
  for (const auto& [name, value] : fields)
    json += fmt::format("{}{}:{}", json.size() > 1 ? "," : "", json_text(name), value);
  return json + "}";
}

std::string json_array(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

std::string json_text(std::string_view bytes) {
  std::string json;
  append_json_string(json, is_utf8(bytes) ? std::string(bytes) : fmt::format("{:?}", bytes));
  return json;
}

std::string shortened(std::string_view bytes, size_t limit) {
  return bytes.size() <= limit ? std::string(bytes) : std::string(utf8_prefix(bytes, limit)) + "…";
}

Value parse_json_value(std::string_view json, Arena& arena) {
  Value root;
  parse_json(json, root, arena);
  return root;
}

JsonView::JsonView(std::string_view json) : arena_(std::make_shared<Arena>()) {
  const Value root = parse_json_value(arena_->copy(json), *arena_);
  if (root.is(Kind::object)) value_ = root;
}

JsonView JsonView::operator[](std::string_view name) const {
  return {arena_, JsonObject(value_, *arena_)[name]};
}

std::vector<std::pair<std::string, JsonView>> JsonView::members() const {
  std::vector<std::pair<std::string, JsonView>> members;
  if (!value_.is(Kind::object) && !value_.is(Kind::array)) return members;
  for (const auto& [name, value] : json_members(value_, *arena_))
    members.emplace_back(name, JsonView(arena_, value));
  return members;
}

double JsonView::number() const {
  const std::string digits = json();
  double number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

std::string JsonView::json() const {
  std::string json;
  return append_json(json, value_) ? json : "null";
}

}  // namespace weir
