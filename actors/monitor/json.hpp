#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "messages/arena.hpp"
#include "messages/value.hpp"

// JSON for people's tools, where speed does not matter.

namespace weir {

/// Names, each with its value as JSON.
using JsonFields = std::vector<std::pair<std::string, std::string>>;

std::string json_object(const JsonFields& fields);
std::string json_array(const std::vector<std::string>& items);
/// Bytes that are not UTF-8 are spelled out, as in `\xff`.
std::string json_text(std::string_view bytes);

/// At most about `limit` bytes, cut between characters and then ending in an ellipsis.
std::string shortened(std::string_view bytes, size_t limit);

/// A value in a JSON text. What is absent or of another type reads as null, empty or 0.
class JsonView {
 public:
  /// Null unless `json` is a valid object.
  explicit JsonView(std::string_view json);

  JsonView operator[](std::string_view name) const;
  /// An object's members, or with empty names an array's elements.
  std::vector<std::pair<std::string, JsonView>> members() const;

  bool is_null() const { return value_.is_null(); }
  bool is_text() const { return value_.is(Kind::string); }
  bool is_true() const { return value_.is(Kind::boolean) && value_.as_boolean(); }
  std::string text() const { return std::string(is_text() ? value_.text() : ""); }
  double number() const;
  std::string json() const;

 private:
  JsonView(std::shared_ptr<Arena> arena, Value value) : arena_(std::move(arena)), value_(value) {}

  std::shared_ptr<Arena> arena_;
  Value value_;
};

/// The value that `json` spells, over its bytes or the arena's. Missing if it is not JSON.
Value parse_json_value(std::string_view json, Arena& arena);

}  // namespace weir
