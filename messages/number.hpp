#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "messages/value.hpp"

namespace weir {

/// A number with every digit kept: 0.DIGITS x 10^exponent. Equal numbers have equal members.
struct Decimal {
  bool negative = false;
  std::string digits;  ///< No leading or trailing zero; empty for zero.
  int64_t exponent = 0;

  /// Takes JSON's numbers, and also a plus sign and leading zeros.
  static std::optional<Decimal> parse(std::string_view text);
  /// Needs a finite numeric value.
  static Decimal of(Value numeric);

  /// As a JSON number.
  std::string text() const;

  bool operator==(const Decimal&) const = default;
  std::strong_ordering operator<=>(const Decimal& other) const;
};

/// The integer that `text` spells exactly (`123`, `123.0`, `1.23e2`), if it has 64 bits.
std::optional<int64_t> exact_integer(std::string_view text);
std::optional<int64_t> exact_integer(Value numeric);

/// The nearest double; infinite for a number beyond their range.
double to_real(Value numeric);

/// Exact, whatever the two values' representations.
std::strong_ordering compare_numbers(Value left, Value right);

}  // namespace weir
