#include "actors/operators/exact_sum.hpp"

#include <cmath>

#include <fmt/format.h>

#include "actors/api/varint.hpp"
#include "messages/number.hpp"

namespace weir {
namespace {

constexpr size_t most_digits = 36;
/// No double is smaller, and it bounds the work of lining two terms up.
constexpr int64_t least_exponent = -330;

}  // namespace

std::optional<ExactSum> ExactSum::of(Value numeric) {
  ExactSum sum;
  sum.is_real_ = numeric.is(Kind::real) ||
                 (numeric.is(Kind::number) && std::ranges::any_of(numeric.text(), [](char c) {
                    return c == '.' || c == 'e' || c == 'E';
                  }));
  if (const auto whole = sum.is_real_ ? std::nullopt : exact_integer(numeric)) {
    sum.digits_ = *whole;
    return sum;
  }
  if (!std::isfinite(to_real(numeric))) return std::nullopt;
  const Decimal decimal = Decimal::of(numeric);
  if (decimal.exponent < least_exponent) return sum;
  const auto digits = std::string_view(decimal.digits).substr(0, most_digits);
  for (const char digit : digits) sum.digits_ = 10 * sum.digits_ + (digit - '0');
  if (decimal.negative) sum.digits_ = -sum.digits_;
  sum.exponent_ = static_cast<int32_t>(decimal.exponent - std::ssize(digits));
  return sum;
}

bool ExactSum::is_full() const {
  constexpr Digits half = 1'000'000'000'000'000'000;
  return digits_ >= half * half || digits_ <= -half * half;
}

void ExactSum::add(ExactSum other) {
  if (exponent_ < other.exponent_) std::swap(*this, other);
  for (; exponent_ > other.exponent_ && !is_full(); --exponent_) digits_ *= 10;
  for (; other.exponent_ < exponent_; ++other.exponent_) other.digits_ /= 10;
  digits_ += other.digits_;
  is_real_ = is_real_ || other.is_real_;
  for (; is_full(); ++exponent_) digits_ /= 10;
}

Value ExactSum::value(Arena& arena) const {
  const auto low = static_cast<int64_t>(digits_);
  if (!is_real_ && exponent_ == 0 && low == digits_) return Value::integer(low);
  Decimal decimal{digits_ < 0, fmt::to_string(digits_ < 0 ? -digits_ : digits_)};
  decimal.exponent = exponent_ + std::ssize(decimal.digits);
  decimal.digits.resize(decimal.digits.find_last_not_of('0') + 1);
  std::string text = decimal.text();
  if (is_real_ && text.find('.') == std::string::npos) text += ".0";
  return Value::number(arena.copy(text));
}

void ExactSum::encode(std::string& out) const {
  const auto low = static_cast<int64_t>(digits_);
  put_varints(out, is_real_, exponent_, low, static_cast<int64_t>((digits_ - low) >> 64));
}

ExactSum ExactSum::decode(ByteReader& in) {
  ExactSum sum;
  sum.is_real_ = get_varint<bool>(in);
  sum.exponent_ = get_varint<int32_t>(in);
  sum.digits_ = get_varint(in);
  sum.digits_ += get_varint(in) * (Digits{1} << 64);
  return sum;
}

}  // namespace weir
