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

struct JsonMember {
  std::string_view name;  ///< Empty for an array's element.
  Value value;
};

/// The members of an object or the elements of an array, in order. A repeated name stands once,
/// where it first stood, with its last value.
std::vector<JsonMember> json_members(Value container, Arena& arena);

}  // namespace weir
