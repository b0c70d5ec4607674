#pragma once

#include <optional>
#include <string>

#include "messages/arena.hpp"
#include "messages/bytes.hpp"
#include "messages/value.hpp"

namespace weir {

/// A sum in decimal, so that 0.1 + 0.2 is 0.3 and the order of adding does not show. It is exact
/// while its terms span at most 36 digits.
class ExactSum {
 public:
  /// None for a number beyond the range of a double.
  static std::optional<ExactSum> of(Value numeric);

  void add(ExactSum other);
  /// Written with a point if any term was, so that arithmetic treats it as it would them.
  Value value(Arena& arena) const;

  void encode(std::string& out) const;
  static ExactSum decode(ByteReader& in);

 private:
  __extension__ using Digits = __int128;

  bool is_full() const;

  Digits digits_ = 0;
  int32_t exponent_ = 0;  ///< Of ten.
  bool is_real_ = false;
};

}  // namespace weir
