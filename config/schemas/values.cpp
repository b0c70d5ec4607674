#include "config/schemas/values.hpp"

#include <charconv>
#include <chrono>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>
#include <boost/multiprecision/cpp_int.hpp>

#include "config/base64.hpp"
#include "messages/bytes.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"
#include "messages/plain_text.hpp"

namespace weir::schemas {
namespace {

using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                 boost::multiprecision::et_off>;

constexpr int64_t seconds_per_day = 86'400;

int64_t power_of_ten(int exponent) {
  return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1);
}

Value with_point(bool negative, std::string digits, int scale, Arena& arena) {
  const auto places = static_cast<size_t>(scale);
  if (digits.size() <= places) digits.insert(0, places + 1 - digits.size(), '0');
  if (places > 0) digits.insert(digits.size() - places, 1, '.');
  return Value::number(arena.copy(negative ? '-' + digits : digits));
}

/// `value` times 10^scale. None if it has more digits than `most`, or a fraction and must not.
std::optional<BigInteger> without_point(Value value, int scale, int most, bool drop_fraction) {
  if (!value.is_numeric()) return std::nullopt;
  Decimal decimal = Decimal::of(value);
  if (decimal.digits.empty()) return 0;
  const int64_t whole = decimal.exponent + scale;
  if (whole > most || (whole < std::ssize(decimal.digits) && !drop_fraction)) return std::nullopt;
  if (whole <= 0) return 0;
  decimal.digits.resize(static_cast<size_t>(whole), '0');
  const BigInteger number(decimal.digits);
  return decimal.negative ? -number : number;
}

std::optional<google::protobuf::Timestamp> parse_time(const std::string& text) {
  google::protobuf::Timestamp time;
  if (!google::protobuf::util::TimeUtil::FromString(text, &time)) return std::nullopt;
  return time;
}

}  // namespace

Value from_text(std::string_view bytes) {
  if (is_plain_ascii(bytes)) return Value::plain_string(bytes);
  if (!is_utf8(bytes)) throw FormatError("a string is not UTF-8 text");
  return Value::string(bytes);
}

Value from_bytes(std::string_view bytes, Arena& arena) {
  return Value::plain_string(arena.copy(to_base64(bytes)));
}

Value from_real(double real) {
  if (std::isfinite(real)) return Value::real(real);
  return Value::plain_string(std::isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity");
}

Value from_real(float real) {
  // By way of its shortest text, so that 0.1f equals 0.1.
  return from_real(std::isfinite(real) ? to_real(Value::number(fmt::to_string(real)))
                                       : static_cast<double>(real));
}

Value from_unsigned(uint64_t number, Arena& arena) {
  if (std::in_range<int64_t>(number)) return Value::integer(static_cast<int64_t>(number));
  return Value::number(arena.copy(fmt::to_string(number)));
}

Value from_ticks(Ticks ticks, int scale, Arena& arena) {
  for (; scale > 0 && ticks % 10 == 0; --scale) ticks /= 10;
  if (scale == 0 && ticks == static_cast<int64_t>(ticks))
    return Value::integer(static_cast<int64_t>(ticks));
  return with_point(ticks < 0, fmt::to_string(ticks < 0 ? -ticks : ticks), scale, arena);
}

Value from_days(int64_t days, Arena& arena) {
  constexpr int64_t year_1 = -719'162;
  constexpr int64_t year_10000 = 2'932'897;
  if (days < year_1 || days >= year_10000) return Value::integer(days);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  return Value::plain_string(arena.copy(fmt::format("{:04}-{:02}-{:02}", int{date.year()},
                                                    unsigned{date.month()}, unsigned{date.day()})));
}

Value from_decimal(std::string_view bytes, int scale, Arena& arena) {
  BigInteger number;
  const auto* first = reinterpret_cast<const uint8_t*>(bytes.data());
  if (!bytes.empty()) import_bits(number, first, first + bytes.size(), 8);
  const bool negative = !bytes.empty() && *first >= 0x80;
  if (negative) number = (BigInteger(1) << (8 * bytes.size())) - number;
  return with_point(negative, number.str(), scale, arena);
}

void misfit(std::string_view wanted, Value value) {
  std::string given;
  if (value.is(Kind::string)) {
    given = excerpt(value.text());
  } else if (value.has_text() && !value.is(Kind::number)) {
    given = fmt::format("this type: {}", value.type_name());
  } else {
    static_cast<void>(append_json(given, value));
  }
  throw Misfit(fmt::format("expected {}, not {:.100}", wanted, given));
}

void misfit_in(std::string_view name, const Misfit& inner) {
  throw Misfit(fmt::format("{}: {}", excerpt(name), inner.what()));
}

Value require(Kind kind, std::string_view wanted, Value value) {
  if (!value.is(kind)) misfit(wanted, value);
  return value;
}

bool to_bool(Value value) {
  return require(Kind::boolean, "true or false", value).as_boolean();
}

std::string_view to_text(Value value) {
  if (!value.is(Kind::string) || (!value.is_plain() && !is_utf8(value.text())))
    misfit("a string", value);
  return value.text();
}

std::string to_bytes(Value value) try {
  return from_base64(require(Kind::string, "bytes in base64", value).text());
} catch (const FormatError&) {
  misfit("bytes in base64", value);
}

int64_t to_int64(Value value) {
  const auto whole = value.is_numeric() ? exact_integer(value) : std::nullopt;
  if (!whole) misfit("a whole number of 64 bits", value);
  return *whole;
}

int32_t to_int32(Value value) {
  const auto whole = value.is_numeric() ? exact_integer(value) : std::nullopt;
  if (!whole || !std::in_range<int32_t>(*whole)) misfit("a whole number of 32 bits", value);
  return static_cast<int32_t>(*whole);
}

uint64_t to_unsigned(Value value, uint64_t most) {
  constexpr int most_digits = 20;
  const auto small = value.is_numeric() ? exact_integer(value) : std::nullopt;
  const auto whole = small ? *small : without_point(value, 0, most_digits, false).value_or(-1);
  if (whole < 0 || whole > most) misfit(fmt::format("a whole number from 0 to {}", most), value);
  return static_cast<uint64_t>(whole);
}

double to_double(Value value) {
  if (value.is(Kind::string)) {
    for (const double special : {std::nan(""), HUGE_VAL, -HUGE_VAL}) {
      if (value.text() == from_real(special).text()) return special;
    }
  }
  const double real = value.is_numeric() ? to_real(value) : HUGE_VAL;
  if (!std::isfinite(real)) misfit("a number that fits a double", value);
  return real;
}

float to_float(Value value) {
  const auto real = static_cast<float>(to_double(value));
  if (value.is_numeric() && !std::isfinite(real)) misfit("a number that fits a float", value);
  return real;
}

Ticks to_ticks(Value value, int scale) {
  constexpr int most_digits = 30;
  if (value.is(Kind::string)) {
    if (const auto time = parse_time(std::string(value.text()))) {
      return Ticks{time->seconds()} * 1000 * power_of_ten(scale) +
             time->nanos() / power_of_ten(nanos_scale - scale);
    }
  } else if (value.is_numeric()) {
    if (const auto millis = exact_integer(value)) return Ticks{*millis} * power_of_ten(scale);
    if (const auto ticks = without_point(value, scale, most_digits, true))
      return static_cast<Ticks>(*ticks);
  }
  misfit("milliseconds, or a time like 2024-01-01T12:00:00Z", value);
}

int32_t to_days(Value value) {
  if (value.is_numeric()) return to_int32(value);
  const auto time =
      value.is(Kind::string) ? parse_time(std::string(value.text()) + "T00:00:00Z") : std::nullopt;
  if (!time) misfit("a date like 2024-01-31", value);
  return static_cast<int32_t>(time->seconds() / seconds_per_day);
}

std::string to_decimal(Value value, int scale, int precision, size_t size) {
  const auto number = without_point(value, scale, precision, false);
  const BigInteger magnitude = !number ? 0 : *number < 0 ? -*number - 1 : *number;
  const size_t needed = magnitude == 0 ? 1 : (msb(magnitude) + 1) / 8 + 1;
  if (!number || (size > 0 && needed > size))
    misfit(fmt::format("a decimal of {} digits, {} after the point", precision, scale), value);
  std::vector<uint8_t> digits;
  export_bits(magnitude, std::back_inserter(digits), 8);
  std::string bytes(std::max(size, needed) - digits.size(), '\0');
  bytes.append(digits.begin(), digits.end());
  if (*number < 0) std::ranges::for_each(bytes, [](char& c) { c = static_cast<char>(~c); });
  return bytes;
}

// What a reader makes can always be written as JSON.

void Composer::add(std::string_view name, Value value) {
  add(from_text(name));
  json_ += ':';
  static_cast<void>(append_json(json_, value));
}

void Composer::add(Value element) {
  json_ += ',';
  static_cast<void>(append_json(json_, element));
}

std::string_view Composer::close(char first, char last, Arena& arena) {
  json_.replace(0, 1, 1, first) += last;
  return arena.copy(json_);
}

void place_members(const FieldTable::Node& node, Value container, Value* slots, Arena& arena) {
  const bool is_object = container.is(Kind::object);
  if (!is_object && !container.is(Kind::array)) return;
  for (size_t index = 0; const auto& [name, value] : json_members(container, arena)) {
    const auto* child = is_object ? node.member(name) : node.element(index++);
    if (child != nullptr) place(*child, value, slots, arena);
  }
}

}  // namespace weir::schemas
