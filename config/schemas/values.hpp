#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "config/schemas/schema.hpp"

// What the types that JSON lacks are as JSON values, in Avro and Protobuf alike.

namespace weir::schemas {

__extension__ using Ticks = __int128;

inline constexpr int nanos_scale = 6;
inline constexpr size_t max_decimal_bytes = 128;
inline constexpr int max_decimal_digits = 300;

/// Throws FormatError unless the bytes are UTF-8.
Value from_text(std::string_view bytes);
/// Base64.
Value from_bytes(std::string_view bytes, Arena& arena);
/// One that is not finite is a string: NaN, Infinity or -Infinity.
Value from_real(double real);
Value from_real(float real);
Value from_unsigned(uint64_t number, Arena& arena);
/// Milliseconds, from ticks of which a millisecond has 10^scale.
Value from_ticks(Ticks ticks, int scale, Arena& arena);
/// YYYY-MM-DD, or the count itself if that cannot spell it.
Value from_days(int64_t days, Arena& arena);
/// From big-endian two's complement, with `scale` digits after the point.
Value from_decimal(std::string_view bytes, int scale, Arena& arena);

// The way back. All throw Misfit.

[[noreturn]] void misfit(std::string_view wanted, Value value);
/// Rethrows with the name of the member that the misfit lies in.
[[noreturn]] void misfit_in(std::string_view name, const Misfit& inner);

Value require(Kind kind, std::string_view wanted, Value value);
bool to_bool(Value value);
std::string_view to_text(Value value);
std::string to_bytes(Value value);
int64_t to_int64(Value value);
int32_t to_int32(Value value);
uint64_t to_unsigned(Value value, uint64_t most);
double to_double(Value value);
float to_float(Value value);
/// Also takes RFC 3339 text. What is finer than a tick is dropped.
Ticks to_ticks(Value value, int scale);
int32_t to_days(Value value);
/// In `size` bytes, or with 0 in as few as it needs.
std::string to_decimal(Value value, int scale, int precision, size_t size);

/// Finds the fields that an object's members name. They mostly come in the schema's order, so each
/// search begins where the last one ended.
template <class Field>
class FieldFinder {
 public:
  explicit FieldFinder(const std::vector<Field>& fields) : fields_(fields) {}

  std::optional<size_t> find(std::string_view name) {
    for (size_t tried = 0; tried < fields_.size(); ++tried) {
      if (next_ == fields_.size()) next_ = 0;
      if (same_text(fields_[next_++].name, name)) return next_ - 1;
    }
    return std::nullopt;
  }

 private:
  const std::vector<Field>& fields_;
  size_t next_ = 0;
};

/// Builds an object or an array.
class Composer {
 public:
  void add(std::string_view name, Value value);
  void add(Value element);
  Value object(Arena& arena) { return Value::object(close('{', '}', arena)); }
  Value array(Arena& arena) { return Value::array(close('[', ']', arena)); }

 private:
  std::string_view close(char first, char last, Arena& arena);

  std::string json_;
};

void place_members(const FieldTable::Node& node, Value container, Value* slots, Arena& arena);

/// Fills the slots of `node` and of all below it.
inline void place(const FieldTable::Node& node, Value value, Value* slots, Arena& arena) {
  if (node.slot) slots[*node.slot] = value;
  if (!node.children.empty()) place_members(node, value, slots, arena);
}

}  // namespace weir::schemas
