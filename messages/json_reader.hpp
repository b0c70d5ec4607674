#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/arena.hpp"
#include "messages/event.hpp"
#include "messages/field_table.hpp"

namespace weir {

inline constexpr int max_json_depth = 128;

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

inline std::string_view without_bom(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

bool is_utf8(std::string_view bytes);

/// At most `size` bytes of UTF-8 `text`, cut between characters.
std::string_view utf8_prefix(std::string_view text, size_t size);

/// Checks a JSON text and picks out a job's fields, in one pass.
class JsonReader {
 public:
  explicit JsonReader(const FieldTable& table) : table_(table) {}

  /// Fills `slots`, which start out missing, with views of `json` or of `arena`. Sets `root` to
  /// the whole value. Returns the reason if the text is refused.
  std::optional<Rejection> read(std::string_view json, Value* slots, Value& root, Arena& arena);

 private:
  const FieldTable& table_;
  std::string scratch_;
};

/// Checks a JSON text and sets `root` to its value, which borrows from `json` or from `arena`.
/// Returns the reason if the text is refused, and `root` is then missing.
std::optional<Rejection> parse_json(std::string_view json, Value& root, Arena& arena);

struct JsonMember {
  std::string_view name;  ///< Empty for an array's element.
  Value value;
};

/// The members of an object or the elements of an array, in order. A repeated name stands once,
/// where it first stood, with its last value.
std::vector<JsonMember> json_members(Value container, Arena& arena);

/// An object's members by name. What is absent or of another type reads as nothing.
class JsonObject {
 public:
  /// Any value but an object has no members.
  JsonObject(Value object, Arena& arena);

  Value operator[](std::string_view name) const;
  std::optional<std::string_view> string(std::string_view name) const;
  std::optional<int64_t> integer(std::string_view name) const;
  bool is_true(std::string_view name) const;

 private:
  std::vector<JsonMember> members_;
};

}  // namespace weir
