#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weir::config {

/// Takes the tokens of an expression off its source. Spaces before a token are skipped, and a
/// malformed token throws ExpressionError.
class Scanner {
 public:
  explicit Scanner(std::string_view source);

  bool take(std::string_view token);
  void expect(std::string_view token);
  void expect_end();

  /// Empty if none comes next.
  std::string_view take_identifier();
  /// A name in a path that stands alone, where it cannot be mistaken for arithmetic.
  std::string_view take_loose_name();
  /// As a JSON number, with its sign.
  std::optional<std::string> take_number();
  std::optional<std::string> take_string();

  /// What is left, with any leading spaces.
  std::string_view rest() const { return rest_; }

  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  std::string_view ahead() const;
  void take_escape(std::string& text);

  std::string_view rest_;
};

}  // namespace weir::config
