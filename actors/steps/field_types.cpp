#include "actors/steps/field_types.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "actors/steps/operator.hpp"
#include "config/text.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"
#include "messages/text.hpp"

namespace weir {
namespace {

using config::to_lower;
using config::trim_blanks;

/// What a conversion gives when it fails.
constexpr Value unfit;

bool equal_in_any_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

Value to_string(Value value) {
  if (value.is(Kind::string)) return value;
  if (value.is(Kind::number)) return Value::plain_string(value.text());
  if (value.is(Kind::boolean)) return Value::plain_string(value.as_boolean() ? "true" : "false");
  return unfit;
}

Value to_integer(Value value) {
  if (!value.is(Kind::number) && !value.is(Kind::string)) return unfit;
  const auto whole = exact_integer(trim_blanks(value.text()));
  return whole ? Value::integer(*whole) : unfit;
}

[[gnu::noinline]] Value to_float(Value value) {
  if (!value.is(Kind::number) && !value.is(Kind::string)) return unfit;
  if (value.is(Kind::number) && value.text().find_first_of(".eE") != std::string_view::npos) {
    return value;
  }
  const auto text = trim_blanks(value.text());
  if (!Decimal::parse(text)) return unfit;
  const double real = to_real(Value::number(text.substr(text.starts_with('+') ? 1 : 0)));
  return std::isfinite(real) ? Value::real(real) : unfit;
}

[[gnu::noinline]] Value to_boolean(Value value) {
  if (value.is(Kind::boolean)) return value;
  if (value.is(Kind::number)) {
    const auto whole = exact_integer(value);
    return whole ? Value::boolean(*whole != 0) : unfit;
  }
  if (!value.is(Kind::string)) return unfit;
  if (equal_in_any_case(trim_blanks(value.text()), "true")) return Value::boolean(true);
  if (equal_in_any_case(trim_blanks(value.text()), "false")) return Value::boolean(false);
  return unfit;
}

Value to_uuid(Value value, Arena& arena) {
  static constexpr std::string_view shape = "00000000-0000-0000-0000-000000000000";
  if (!value.is(Kind::string)) return unfit;
  const auto text = trim_blanks(value.text());
  if (text.size() != shape.size()) return unfit;

  using Vector [[gnu::vector_size(16)]] = uint8_t;
  Vector wrong{};
  Vector upper{};
  for (const size_t at : {size_t{0}, sizeof(Vector), shape.size() - sizeof(Vector)}) {
    const auto bytes = load<Vector>(text.data() + at);
    const auto is_upper = bytes - 'A' < 6;
    const auto is_hex = (bytes - '0' < 10) | (bytes - 'a' < 6) | is_upper;
    const auto wants_dash = load<Vector>(shape.data() + at) == '-';
    wrong |= Vector(~((wants_dash & (bytes == '-')) | (~wants_dash & is_hex)));
    upper |= Vector(is_upper);
  }
  const auto any = [](Vector flags) {
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(flags);
    return (halves[0] | halves[1]) != 0;
  };
  if (any(wrong)) return unfit;
  if (!any(upper)) return Value::plain_string(text);
  char* lower = arena.allocate(text.size());
  std::ranges::transform(text, lower, to_lower);
  return Value::plain_string({lower, text.size()});
}

Value to_enumeration(Value value, const std::vector<std::string>& known) {
  const auto is_exact = [&](const auto& name) { return same_text(name, value.text()); };
  if (!value.is(Kind::string) || std::ranges::any_of(known, is_exact)) return value;
  const auto text = trim_blanks(value.text());
  const auto found =
      std::ranges::find_if(known, [&](const auto& name) { return equal_in_any_case(name, text); });
  return found == known.end() ? value : Value::string(*found);
}

Value to_time(Value value, int64_t nanos_per_unit) {
  if (value.is_null()) return unfit;
  const auto time = to_epoch_millis(value, nanos_per_unit);
  return time ? Value::integer(*time) : unfit;
}

/// Avro and Protobuf give numbers that have no text.
[[gnu::noinline]] Value spelled_out(Value value, Arena& arena) {
  std::string digits;
  static_cast<void>(append_json(digits, value));
  return Value::number(arena.copy(digits));
}

Value with_digits(Value value, Arena& arena) {
  return value.is(Kind::integer) || value.is(Kind::real) ? spelled_out(value, arena) : value;
}

bool has_its_type(const DeclaredField& field, Value value) {
  if (value.is(Kind::string)) return field.type == FieldType::string;
  if (value.is(Kind::real)) return field.type == FieldType::real;
  return value.is(Kind::integer) &&
         (field.type == FieldType::integer ||
          (field.type == FieldType::time && field.nanos_per_unit == nanos_per_milli));
}

Value convert(const DeclaredField& field, Value value, Arena& arena) {
  switch (field.type) {
    case FieldType::string:
      return to_string(value);
    case FieldType::integer:
      return to_integer(value);
    case FieldType::real:
      return to_float(value);
    case FieldType::boolean:
      return to_boolean(value);
    case FieldType::uuid:
      return to_uuid(value, arena);
    case FieldType::enumeration:
      return to_enumeration(value, field.values);
    case FieldType::time:
      return to_time(value, field.nanos_per_unit);
  }
  return unfit;
}

std::string_view describe(FieldType type) {
  constexpr std::string_view descriptions[] = {
      "a string", "a whole number of 64 bits",          "a number", "true or false", "a UUID",
      "a name",   "an ISO 8601 time or an epoch number"};
  return descriptions[static_cast<size_t>(type)];
}

/// For a value that cannot be converted.
[[gnu::noinline]] std::optional<Rejection> refuse_unless_absent(const DeclaredField& field,
                                                                Value& value, Arena& arena) {
  if (!value.is_null()) {
    if (!value.is(Kind::string) || !trim_blanks(value.text()).empty()) {
      const Value shown = with_digits(value, arena);
      return make_rejection(arena, "invalid-field", "{} must be {}, not {}", field.name,
                            describe(field.type),
                            shown.has_text() ? excerpt(shown.text()) : "a boolean");
    }
    // An empty string, where no string is wanted, is how many producers write "no value".
    value = Value::null();
  }
  if (!field.required) return std::nullopt;
  return make_rejection(arena, "missing-field", "{} is required, and is {}", field.name,
                        value.is(Kind::missing) ? "missing" : "null");
}

bool same_json(const DeclaredField& field, Value before, Value after) {
  if (before.is(Kind::number) && after.is(Kind::integer)) {
    // JSON has no leading zeros, so digits alone are an integer's only spelling.
    const auto is_plain = [](char c) { return c == '-' || config::is_digit(c); };
    return field.nanos_per_unit == nanos_per_milli && before.text() != "-0" &&
           std::ranges::all_of(before.text(), is_plain);
  }
  if (before.is(Kind::integer) && after.is(Kind::integer))
    return before.as_integer() == after.as_integer();
  return before.kind() == after.kind() &&
         (!after.has_text() || same_text(before.text(), after.text()));
}

}  // namespace

std::optional<Rejection> apply_declaration(const DeclaredField& field, Value& value, Arena& arena) {
  if (has_its_type(field, value)) return std::nullopt;
  const Value typed = convert(field, with_digits(value, arena), arena);
  if (typed.is_null()) return refuse_unless_absent(field, value, arena);
  value = typed;
  return std::nullopt;
}

[[gnu::flatten]] std::optional<Rejection> apply_declarations(std::span<const DeclaredField> fields,
                                                             Value* slots, Arena& arena,
                                                             bool* retyped) {
  for (const DeclaredField& field : fields) {
    const Value before = slots[field.slot];
    if (auto refusal = apply_declaration(field, slots[field.slot], arena)) return refusal;
    if (retyped != nullptr && !*retyped) *retyped = !same_json(field, before, slots[field.slot]);
  }
  return std::nullopt;
}

}  // namespace weir
