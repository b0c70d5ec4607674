#include "messages/number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <boost/endian/conversion.hpp>

#include "messages/text.hpp"

namespace weir {
namespace {

template <class T>
[[gnu::noinline]] std::optional<T> parse_whole(std::string_view text) {
  T value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return value;
}

/// Each step joins neighbouring lanes, so that eight digits take three products, not eight.
[[gnu::always_inline]] inline std::optional<int64_t> parse_eight_digits(const char* text) {
  constexpr uint64_t each_byte = 0x0101010101010101;
  uint64_t lanes = boost::endian::little_to_native(load<uint64_t>(text)) ^ '0' * each_byte;
  if (((lanes | (lanes + 6 * each_byte)) & 0xF0 * each_byte) != 0) return std::nullopt;
  lanes = (10 * lanes + (lanes >> 8U)) & 0x00FF00FF00FF00FF;
  lanes = (100 * lanes + (lanes >> 16U)) & 0x0000FFFF0000FFFF;
  return static_cast<uint32_t>(10'000 * lanes + (lanes >> 32U));
}

/// Up to 18 digits cannot overflow, so they need none of the checks that slow std::from_chars.
[[gnu::always_inline]] inline std::optional<int64_t> parse_integer(std::string_view text) {
  if (text.empty() || text.size() > 18 || text[0] == '-') return parse_whole<int64_t>(text);
  int64_t value = 0;
  for (; text.size() >= sizeof(uint64_t); text.remove_prefix(sizeof(uint64_t))) {
    const auto eight = parse_eight_digits(text.data());
    if (!eight) return std::nullopt;
    value = 100'000'000 * value + *eight;
  }
  for (const char character : text) {
    const auto digit = static_cast<uint8_t>(character - '0');
    if (digit > 9) return std::nullopt;
    value = 10 * value + digit;
  }
  return value;
}

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

/// True for a minus.
bool take_sign(std::string_view& text) {
  return !take(text, '+') && take(text, '-');
}

std::string_view take_digits(std::string_view& text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

[[gnu::noinline]] std::optional<int64_t> parse_any_spelling(std::string_view text) {
  auto decimal = Decimal::parse(text);
  if (!decimal) return std::nullopt;
  if (decimal->digits.empty()) return 0;
  constexpr int64_t most_digits = 19;
  if (decimal->exponent < std::ssize(decimal->digits) || decimal->exponent > most_digits) {
    return std::nullopt;
  }
  decimal->digits.resize(static_cast<size_t>(decimal->exponent), '0');
  return parse_whole<int64_t>((decimal->negative ? "-" : "") + decimal->digits);
}

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
  Decimal result;
  result.negative = take_sign(text);
  result.digits = take_digits(text);
  result.exponent = std::ssize(result.digits);
  if (take(text, '.')) result.digits += take_digits(text);
  if (result.digits.empty()) return std::nullopt;
  if (take(text, 'e') || take(text, 'E')) {
    const int64_t sign = take_sign(text) ? -1 : 1;
    const auto digits = take_digits(text);
    if (digits.empty()) return std::nullopt;
    result.exponent += sign * parse_whole<uint32_t>(digits).value_or(UINT32_MAX);
  }
  if (!text.empty()) return std::nullopt;

  const size_t first = result.digits.find_first_not_of('0');
  if (first == std::string::npos) return Decimal{};
  result.digits.erase(result.digits.find_last_not_of('0') + 1).erase(0, first);
  result.exponent -= static_cast<int64_t>(first);
  return result;
}

Decimal Decimal::of(Value numeric) {
  if (numeric.is(Kind::number)) return parse(numeric.text()).value();
  if (const auto whole = exact_integer(numeric)) return parse(fmt::to_string(*whole)).value();
  return parse(fmt::to_string(numeric.as_real())).value();
}

std::string Decimal::text() const {
  constexpr int64_t most_zeros = 30;
  if (digits.empty()) return "0";
  std::string text = negative ? "-" : "";
  if (exponent < -most_zeros || exponent > std::ssize(digits) + most_zeros)
    return fmt::format("{}0.{}e{}", text, digits, exponent);
  const auto point = static_cast<size_t>(std::abs(exponent));
  if (exponent <= 0) {
    text.append("0.").append(point, '0').append(digits);
  } else if (point >= digits.size()) {
    text.append(digits).append(point - digits.size(), '0');
  } else {
    (text.append(digits, 0, point) += '.').append(digits, point);
  }
  return text;
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  const auto sign = [](const Decimal& x) { return x.digits.empty() ? 0 : x.negative ? -1 : 1; };
  if (sign(*this) != sign(other)) return sign(*this) <=> sign(other);
  const auto magnitude = [](const Decimal& x) { return std::tie(x.exponent, x.digits); };
  return negative ? magnitude(other) <=> magnitude(*this) : magnitude(*this) <=> magnitude(other);
}

std::optional<int64_t> exact_integer(std::string_view text) {
  const auto simple = parse_integer(text);
  return simple ? simple : parse_any_spelling(text);
}

std::optional<int64_t> exact_integer(Value numeric) {
  if (numeric.is(Kind::integer)) return numeric.as_integer();
  if (numeric.is(Kind::number)) return exact_integer(numeric.text());
  const double real = numeric.as_real();
  if (real != std::trunc(real) || real < -0x1p63 || real >= 0x1p63) return std::nullopt;
  return static_cast<int64_t>(real);
}

double to_real(Value numeric) {
  if (numeric.is(Kind::integer)) return static_cast<double>(numeric.as_integer());
  if (numeric.is(Kind::real)) return numeric.as_real();
  if (const auto real = parse_whole<double>(numeric.text())) return *real;
  const Decimal beyond = Decimal::of(numeric);
  return std::copysign(beyond.exponent > 0 ? HUGE_VAL : 0.0, beyond.negative ? -1.0 : 1.0);
}

std::strong_ordering compare_numbers(Value left, Value right) {
  const auto plain_integer = [](Value value) {
    if (value.is(Kind::integer)) return std::optional(value.as_integer());
    return value.is(Kind::number) ? parse_integer(value.text()) : std::nullopt;
  };
  if (const auto a = plain_integer(left), b = plain_integer(right); a && b) return *a <=> *b;
  // Rounding keeps order, so only numbers that round to one double need their digits.
  const double a = to_real(left);
  const double b = to_real(right);
  if (a != b) return a < b ? std::strong_ordering::less : std::strong_ordering::greater;
  const auto whole_left = exact_integer(left);
  const auto whole_right = exact_integer(right);
  if (whole_left && whole_right) return *whole_left <=> *whole_right;
  return Decimal::of(left) <=> Decimal::of(right);
}

}  // namespace weir
