#include <fmt/format.h>

#include "config/cel/scanner.hpp"
#include "config/cel/syntax.hpp"
#include "config/text.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"

namespace weir::config {
namespace {

using Form = Syntax::Form;

/// From the loosest to the tightest.
const std::vector<std::vector<std::string_view>> binary_operators = {
    {"||"}, {"&&"}, {"==", "!=", "<=", ">=", "<", ">", "in"}, {"+", "-"}, {"*", "/", "%"}};

void check_depth(int depth) {
  if (depth <= max_expression_depth) return;
  throw ExpressionError(
      fmt::format("the expression nests more than {} levels deep", max_expression_depth));
}

void append(Syntax& parent, Syntax operand) {
  parent.depth = std::max(parent.depth, operand.depth + 1);
  check_depth(parent.depth);
  parent.operands.push_back(std::move(operand));
}

template <class... Operands>
Syntax make(Form form, std::string_view text, Operands... operands) {
  Syntax syntax{form, std::string(text)};
  (append(syntax, std::move(operands)), ...);
  return syntax;
}

/// `container[key]`, as one longer path where it can be.
Syntax select(Syntax container, Syntax key) {
  const int64_t position = key.form == Form::number ? exact_integer(key.text).value_or(-1) : -1;
  if (container.form == Form::field && key.form == Form::string) {
    container.path.emplace_back(key.text);
  } else if (container.form == Form::field && position >= 0) {
    container.path.emplace_back(static_cast<size_t>(position));
  } else {
    return make(Form::index, "", std::move(container), std::move(key));
  }
  check_depth(static_cast<int>(container.path.size()));
  return container;
}

class Parser {
 public:
  explicit Parser(std::string_view source) : scanner_(source) {}

  Syntax whole_expression() {
    Syntax syntax = expression();
    scanner_.expect_end();
    return syntax;
  }

  Syntax whole_path(bool payload_only) {
    loose_names_ = true;
    const auto first = name();
    const bool hidden = payload_only && (first != "event" || scanner_.rest().empty());
    Syntax syntax = hidden ? field(first) : root(first);
    while (auto key = path_key()) syntax = select(std::move(syntax), std::move(*key));
    if (!scanner_.rest().empty()) scanner_.fail_expecting("the end of the path");
    return syntax;
  }

 private:
  Syntax expression() {
    check_depth(++nesting_);
    Syntax syntax = binary(0);
    if (scanner_.take("?")) {
      syntax = make(Form::operation, "?", std::move(syntax), expression());
      scanner_.expect(":");
      append(syntax, expression());
    }
    --nesting_;
    return syntax;
  }

  Syntax binary(size_t level) {
    if (level == binary_operators.size()) return unary();
    const auto& operators = binary_operators[level];
    const auto take = [&](std::string_view token) { return scanner_.take(token); };
    Syntax left = binary(level + 1);
    while (true) {
      const auto token = std::ranges::find_if(operators, take);
      if (token == operators.end()) return left;
      // A long chain of conditions stays flat, and so within the limit on depth.
      const bool chained = (*token == "&&" || *token == "||") && left.is(Form::operation, *token);
      if (!chained) left = make(Form::operation, *token, std::move(left));
      append(left, binary(level + 1));
    }
  }

  Syntax unary() {
    if (const auto number = scanner_.take_number()) return postfix(make(Form::number, *number));
    for (const auto* token : {"!", "-"}) {
      if (!scanner_.take(token)) continue;
      check_depth(++nesting_);
      Syntax operand = unary();
      --nesting_;
      if (*token == '-' && operand.form == Form::number && !operand.text.starts_with('-')) {
        return make(Form::number, "-" + operand.text);
      }
      return make(Form::operation, token, std::move(operand));
    }
    return postfix(primary());
  }

  Syntax primary() {
    if (const auto text = scanner_.take_string()) return make(Form::string, *text);
    if (scanner_.take("[")) return items(make(Form::list, ""), "]");
    if (scanner_.take("{")) return items(make(Form::object, ""), "}");
    if (scanner_.take("(")) {
      Syntax inner = expression();
      scanner_.expect(")");
      return inner;
    }
    const auto word = name("a value");
    if (word == "true" || word == "false" || word == "null") return make(Form::keyword, word);
    return scanner_.take("(") ? items(make(Form::call, word), ")") : root(word);
  }

  Syntax postfix(Syntax syntax) {
    while (true) {
      const bool dotted = trim(scanner_.rest()).starts_with('.');
      auto key = path_key();
      if (!key) return syntax;
      syntax = dotted && scanner_.take("(")
                   ? items(make(Form::call, key->text, std::move(syntax)), ")")
                   : select(std::move(syntax), std::move(*key));
    }
  }

  Syntax items(Syntax parent, std::string_view closing) {
    while (!scanner_.take(closing)) {
      append(parent, expression());
      if (parent.form == Form::object) {
        scanner_.expect(":");
        append(parent, expression());
      }
      if (scanner_.take(",")) continue;
      scanner_.expect(closing);
      break;
    }
    return parent;
  }

  /// `.name` or `[key]`.
  std::optional<Syntax> path_key() {
    if (scanner_.take(".")) return make(Form::string, name("a name", "..."));
    if (!scanner_.take("[")) return std::nullopt;
    Syntax key = expression();
    scanner_.expect("]");
    return key;
  }

  static Syntax field(std::string_view name) {
    return {.form = Form::field, .path = {std::string(name)}};
  }

  Syntax root(std::string_view word) {
    if (word == "event") return {.form = Form::field};
    if (word != "meta" && word != "kafka") return field(word);
    const auto key = path_key();
    if (!key || key->form != Form::string) {
      throw ExpressionError(
          fmt::format("expected {0}.NAME; the field of that name is event.{0}", word));
    }
    return make(word == "meta" ? Form::meta : Form::record, key->text);
  }

  std::string_view name(std::string_view expected = "a name", std::string_view owner = "event") {
    const auto word = loose_names_ ? scanner_.take_loose_name() : scanner_.take_identifier();
    if (word.empty()) scanner_.fail_expecting(expected);
    refuse_dash_after(word, owner);
    return word;
  }

  /// Read as a subtraction, `user-id` would quietly be null for every event.
  void refuse_dash_after(std::string_view word, std::string_view owner) const {
    const auto rest = scanner_.rest();
    if (rest.size() < 2 || rest[0] != '-' || !is_letter(rest[1])) return;
    Scanner ahead = scanner_;
    const auto tail = ahead.take_loose_name();
    if (ahead.take("(")) return;
    throw ExpressionError(
        fmt::format(R"(write {0}["{1}{2}"] for a name with a dash, or {1} - {3} to subtract)",
                    owner, word, tail, tail.substr(1)));
  }

  Scanner scanner_;
  bool loose_names_ = false;
  int nesting_ = 0;
};

}  // namespace

Syntax parse_expression(std::string_view source) {
  return Parser(source).whole_expression();
}

Syntax parse_path(std::string_view source) {
  return Parser(source).whole_path(false);
}

FieldPath parse_field_path(std::string_view source) {
  Syntax syntax = Parser(source).whole_path(true);
  if (syntax.form != Form::field) throw ExpressionError("a path takes only names and indexes");
  return std::move(syntax.path);
}

}  // namespace weir::config
