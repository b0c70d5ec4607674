#pragma once

#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "messages/field_table.hpp"
#include "messages/value.hpp"

namespace weir::config {

inline constexpr size_t max_expression_bytes = 64 << 10;
inline constexpr int max_expression_depth = 64;

/// An expression that cannot be parsed or compiled.
class ExpressionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A parsed expression.
struct Syntax {
  enum class Form {
    keyword,    ///< `text` is true, false or null.
    number,     ///< `text` is a JSON number.
    string,     ///< `text` is its content.
    field,      ///< Reads `path`.
    meta,       ///< `text` is its name.
    record,     ///< `text` is what follows `kafka.`.
    index,      ///< A container and a key, where the two are no static path.
    operation,  ///< `text` is the operator. `&&` and `||` take any number of operands.
    call,       ///< `text` is the function. A method's receiver is its first operand.
    list,
    object,  ///< Names and values alternate.
  };

  Form form = Form::keyword;
  std::string text;
  std::vector<Syntax> operands;
  FieldPath path;
  int depth = 1;

  bool is(Form wanted, std::string_view name) const { return form == wanted && text == name; }
  bool is_literal() const { return form <= Form::string; }
};

/// Throws ExpressionError.
Syntax parse_expression(std::string_view source);

/// A path alone, in which a name needs no quotes for a dash, a digit or an `@`.
/// Throws ExpressionError.
Syntax parse_path(std::string_view source);

/// Like parse_path, but always into the payload, even if it starts with `meta` or `kafka`.
FieldPath parse_field_path(std::string_view source);

/// One spelling for all the ways to write an expression. Stored hashes cover it, so it never
/// changes.
std::string normal_form(const Syntax& syntax);
std::string normal_form(const FieldPath& path);

struct Reads {
  std::set<FieldPath> fields;
  std::set<std::string> meta;
  std::set<std::string> record;
};

Reads reads_of(const Syntax& syntax);

}  // namespace weir::config
