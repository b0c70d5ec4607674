#include "config/cel/operators.hpp"

#include <array>
#include <cmath>

#include <fmt/format.h>

#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "messages/key.hpp"
#include "messages/number.hpp"

namespace weir::config {
namespace {

Value overflow() {
  return Value::error("integer overflow: the number does not fit in 64 bits");
}

Value division_by_zero() {
  return Value::error("division by zero");
}

bool is_container(Value value) {
  return value.is(Kind::array) || value.is(Kind::object);
}

/// Equal for equal values.
std::string content_of(Value value, Arena& arena) {
  std::string key;
  append_key_part(key, value, arena);
  return key;
}

bool is_integer(Value numeric) {
  if (!numeric.is(Kind::number)) return numeric.is(Kind::integer);
  return std::ranges::none_of(numeric.text(),
                              [](char c) { return c == '.' || c == 'e' || c == 'E'; });
}

Value integer_arithmetic(char symbol, int64_t a, int64_t b) {
  int64_t result = 0;
  const auto checked = [&](bool overflows) {
    return overflows ? overflow() : Value::integer(result);
  };
  if (symbol == '+') return checked(__builtin_add_overflow(a, b, &result));
  if (symbol == '-') return checked(__builtin_sub_overflow(a, b, &result));
  if (symbol == '*') return checked(__builtin_mul_overflow(a, b, &result));
  if (b == 0) return division_by_zero();
  // The processor traps on the least integer over -1.
  if (b == -1) return symbol == '/' ? integer_arithmetic('-', 0, a) : Value::integer(0);
  return Value::integer(symbol == '/' ? a / b : a % b);
}

Value real_arithmetic(char symbol, double a, double b) {
  if (symbol == '+') return finite(a + b);
  if (symbol == '-') return finite(a - b);
  if (symbol == '*') return finite(a * b);
  if (b == 0) return division_by_zero();
  return finite(symbol == '/' ? a / b : std::fmod(a, b));
}

Value concatenate(Value left, Value right, Arena& arena) {
  const size_t size = left.text().size() + right.text().size();
  if (size > max_computed_bytes) return too_large();
  if (size == 0) return left;
  char* bytes = arena.allocate(size);
  std::ranges::copy(right.text(), std::ranges::copy(left.text(), bytes).out);
  const bool plain = left.is_plain() && right.is_plain();
  return plain ? Value::plain_string({bytes, size}) : Value::string({bytes, size});
}

Value make_container(std::span<const Value> items, bool is_object, Arena& arena) {
  std::string json(1, is_object ? '{' : '[');
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) json += is_object && i % 2 == 1 ? ':' : ',';
    if (!append_json(json, items[i])) {
      return Value::error("a list or object cannot hold a string that is not UTF-8");
    }
    if (json.size() >= max_computed_bytes) return too_large();
  }
  json += is_object ? '}' : ']';

  const auto opens = [](char c) { return c == '[' || c == '{'; };
  if (std::ranges::count_if(json, opens) > max_json_depth) {
    Value root;
    if (const auto refusal = parse_json(json, root, arena)) {
      return Value::error(refusal->message);
    }
  }
  return is_object ? Value::object(arena.copy(json)) : Value::array(arena.copy(json));
}

}  // namespace

Value too_large() {
  static_assert(max_computed_bytes == 16 << 20);
  return Value::error("the result is larger than 16 MiB");
}

Value wrong_types(std::string_view what, std::span<const Value> operands, Arena& arena) {
  std::string message = fmt::format("{} cannot take", what);
  for (const Value& operand : operands) {
    message += &operand == operands.data() ? " " : " and ";
    message += operand.type_name();
  }
  return Value::error(arena.copy(message));
}

Value not_a_condition(Value value, Arena& arena) {
  if (value.is(Kind::error)) return value;
  return Value::error(
      arena.copy(fmt::format("a condition must be a bool, not {}", value.type_name())));
}

Value finite(double real) {
  return std::isfinite(real) ? Value::real(real) : Value::error("the number is not finite");
}

std::optional<std::strong_ordering> order(Value left, Value right) {
  if (left.is(Kind::integer) && right.is(Kind::integer)) {
    return left.as_integer() <=> right.as_integer();
  }
  if (left.is_numeric() && right.is_numeric()) return compare_numbers(left, right);
  if (left.kind() != right.kind()) return std::nullopt;
  if (left.is(Kind::string)) return left.text() <=> right.text();
  if (left.is(Kind::boolean)) return left.as_boolean() <=> right.as_boolean();
  return std::nullopt;
}

bool equal(Value left, Value right, Arena& arena) {
  if (left.is_null() || right.is_null()) return left.is_null() && right.is_null();
  if (const auto ordering = order(left, right)) return std::is_eq(*ordering);
  if (!is_container(left) || left.kind() != right.kind()) return false;
  return content_of(left, arena) == content_of(right, arena);
}

Value arithmetic(char symbol, Value left, Value right, Arena& arena) {
  if (left.is_null() || right.is_null()) return Value::null();
  if (symbol == '+' && left.is(Kind::string) && right.is(Kind::string)) {
    return concatenate(left, right, arena);
  }
  if (!left.is_numeric() || !right.is_numeric()) {
    return wrong_types({&symbol, 1}, std::array{left, right}, arena);
  }
  if (!is_integer(left) || !is_integer(right)) {
    return real_arithmetic(symbol, to_real(left), to_real(right));
  }
  const auto a = exact_integer(left);
  const auto b = exact_integer(right);
  return a && b ? integer_arithmetic(symbol, *a, *b) : overflow();
}

Value negate(Value value, Arena& arena) {
  if (!value.is_null() && !value.is_numeric()) return wrong_types("-", {&value, 1}, arena);
  return arithmetic('-', Value::integer(0), value, arena);
}

Value is_in(Value item, Value container, Arena& arena) {
  if (container.is_null()) return Value::boolean(false);
  if (container.is(Kind::object)) {
    return Value::boolean(!element(container, item, arena).is(Kind::missing));
  }
  if (!container.is(Kind::array)) return wrong_types("in", std::array{item, container}, arena);
  // A long item is read once, not once for each element.
  constexpr size_t short_text = 64;
  const bool is_long = item.has_text() && item.text().size() > short_text;
  const std::string content = is_long ? content_of(item, arena) : "";
  const auto matches = [&](const JsonMember& member) {
    return is_long ? content == content_of(member.value, arena) : equal(item, member.value, arena);
  };
  return Value::boolean(std::ranges::any_of(json_members(container, arena), matches));
}

Value element(Value container, Value key, Arena& arena) {
  if (container.is(Kind::object) && key.is(Kind::string)) {
    for (const JsonMember& member : json_members(container, arena)) {
      if (member.name == key.text()) return member.value;
    }
  } else if (container.is(Kind::array) && key.is_numeric()) {
    const auto members = json_members(container, arena);
    const int64_t place = exact_integer(key).value_or(-1);
    if (place >= 0 && place < std::ssize(members)) return members[static_cast<size_t>(place)].value;
  }
  return {};
}

Value make_list(std::span<const Value> items, Arena& arena) {
  return make_container(items, false, arena);
}

Value make_object(std::span<const Value> items, Arena& arena) {
  return make_container(items, true, arena);
}

}  // namespace weir::config
