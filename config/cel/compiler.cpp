#include "config/cel/compiler.hpp"

#include <array>
#include <unordered_set>

#include <fmt/format.h>
#include <re2/re2.h>
#include <boost/container/small_vector.hpp>

#include "config/cel/functions.hpp"
#include "config/cel/operators.hpp"
#include "config/cel/time_functions.hpp"
#include "config/condition.hpp"
#include "config/diagnostics.hpp"
#include "messages/headers.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"
#include "messages/replay.hpp"

namespace weir::config {
namespace {

using Form = Syntax::Form;
using Node = std::shared_ptr<const Expression::Node>;
using Nodes = std::vector<Node>;

template <class Body>
Node node(Body body) {
  struct Closure final : Expression::Node {
    explicit Closure(Body body) : Node(std::nullopt), body(std::move(body)) {}
    Value compute(const Event& event, Arena& arena) const override { return body(event, arena); }
    Body body;
  };
  return std::make_shared<Closure>(std::move(body));
}

// These three pass on an operand's error, so that `body` never sees one.

template <class Body>
Node unary(Node operand, Body body) {
  return node(
      [operand = std::move(operand), body = std::move(body)](const Event& event, Arena& arena) {
        const Value value = operand->evaluate(event, arena);
        return value.is(Kind::error) ? value : body(value, arena);
      });
}

template <class Body>
Node binary(const Nodes& operands, const Body& body) {
  return node([first = operands[0], second = operands[1], body](const Event& event, Arena& arena) {
    const Value left = first->evaluate(event, arena);
    if (left.is(Kind::error)) return left;
    const Value right = second->evaluate(event, arena);
    return right.is(Kind::error) ? right : body(left, right, arena);
  });
}

template <class Body>
Node variadic(Nodes operands, Body body) {
  return node([operands = std::move(operands), body](const Event& event, Arena& arena) {
    boost::container::small_vector<Value, 16> values;
    for (const Node& operand : operands) {
      values.push_back(operand->evaluate(event, arena));
      if (values.back().is(Kind::error)) return values.back();
    }
    return body(std::span(values.data(), values.size()), arena);
  });
}

/// Borrows from `literal`.
Value value_of(const Syntax& literal) {
  const std::string& text = literal.text;
  if (literal.form == Form::keyword) {
    return text == "null" ? Value::null() : Value::boolean(text == "true");
  }
  if (literal.form == Form::string)
    return needs_escape(text) ? Value::string(text) : Value::plain_string(text);
  const auto whole = exact_integer(text);
  return whole && std::to_string(*whole) == text ? Value::integer(*whole) : Value::number(text);
}

Node constant(const Syntax& literal) {
  auto owner = std::make_shared<const Syntax>(literal);
  return node([owner, value = value_of(*owner)](const Event&, Arena&) { return value; });
}

/// `operand in [literals]`, without building the list.
Node among(const Node& operand, std::vector<Syntax> literals) {
  constexpr size_t most_scanned = 8;
  auto owner = std::make_shared<const std::vector<Syntax>>(std::move(literals));
  std::vector<std::string_view> strings;
  std::vector<Value> others;
  for (const Syntax& literal : *owner) {
    if (literal.form == Form::string) strings.emplace_back(literal.text);
    if (literal.form != Form::string) others.push_back(value_of(literal));
  }
  const auto with = [&](const auto& has_string) {
    return unary(operand, [owner, others, has_string](Value value, Arena& arena) {
      if (value.is(Kind::string)) return Value::boolean(has_string(value.text()));
      const auto same = [&](Value other) { return equal(value, other, arena); };
      return Value::boolean(std::ranges::any_of(others, same));
    });
  };
  if (strings.size() > most_scanned) {
    return with([set = std::unordered_set<std::string_view>(strings.begin(), strings.end())](
                    std::string_view text) { return set.contains(text); });
  }
  return with([strings](std::string_view text) {
    bool found = false;
    for (const std::string_view each : strings) found |= same_text(each, text);
    return found;
  });
}

Node logical_not(Node operand) {
  return node([operand = std::move(operand)](const Event& event, Arena& arena) {
    const Value value = operand->evaluate(event, arena);
    const auto holds = truth(value);
    return holds ? Value::boolean(!*holds) : not_a_condition(value, arena);
  });
}

/// One `decisive` operand settles it, even if another fails.
Node logical(Nodes operands, bool decisive) {
  return node([operands = std::move(operands), decisive](const Event& event, Arena& arena) {
    Value faulty;
    for (const Node& operand : operands) {
      const Value value = operand->evaluate(event, arena);
      const auto holds = truth(value);
      if (holds == decisive) return Value::boolean(decisive);
      if (!holds && faulty.is_null()) faulty = value;
    }
    return faulty.is_null() ? Value::boolean(!decisive) : not_a_condition(faulty, arena);
  });
}

Node conditional(Nodes operands) {
  return node([operands = std::move(operands)](const Event& event, Arena& arena) {
    const Value value = operands[0]->evaluate(event, arena);
    const auto holds = truth(value);
    return holds ? operands[*holds ? 1 : 2]->evaluate(event, arena) : not_a_condition(value, arena);
  });
}

Node comparison(const Nodes& operands, const std::string& symbol) {
  return binary(operands, [symbol](Value left, Value right, Arena& arena) {
    if (left.is_null() || right.is_null()) return Value::boolean(false);
    const auto ordering = order(left, right);
    if (!ordering) return wrong_types(symbol, std::array{left, right}, arena);
    if (std::is_eq(*ordering)) return Value::boolean(symbol.back() == '=');
    return Value::boolean(std::is_lt(*ordering) == (symbol.front() == '<'));
  });
}

Node matches(const Node& operand, const Syntax& pattern) {
  if (pattern.form != Form::string) throw ExpressionError("matches takes a pattern in quotes");
  auto regex = std::make_shared<const RE2>(pattern.text, RE2::Quiet);
  if (!regex->ok()) throw ExpressionError("the pattern of matches is faulty: " + regex->error());
  return unary(operand, [regex](Value value, Arena& arena) {
    if (value.is_null()) return Value::null();
    if (!value.is(Kind::string)) return wrong_types("matches", {&value, 1}, arena);
    return Value::boolean(RE2::PartialMatch({value.text().data(), value.text().size()}, *regex));
  });
}

Value bytes_or_null(std::string_view bytes) {
  return is_null(bytes) ? Value::null() : Value::string(bytes);
}

Node header(Node name) {
  return node([name = std::move(name)](const Event& event, Arena& arena) {
    const Value wanted = name->evaluate(event, arena);
    if (!wanted.is(Kind::string)) return wanted.is(Kind::error) ? wanted : Value{};
    const auto found = find_header(own_headers(*event.record), wanted.text());
    return found ? bytes_or_null(*found) : Value{};
  });
}

/// The slot is empty unless the event's source has a `key-format`.
Node decoded_key(Slot slot) {
  return node([slot](const Event& event, Arena&) {
    const Value key = event.fields != nullptr ? event.fields[slot] : Value{};
    return key.is(Kind::missing) ? bytes_or_null(event.record->key) : key;
  });
}

Node record_part(const std::string& name) {
  static constexpr std::pair<std::string_view, Value (*)(const Record&)> parts[] = {
      {"key", [](const Record& r) { return bytes_or_null(r.key); }},
      {"value", [](const Record& r) { return bytes_or_null(r.value); }},
      {"topic", [](const Record& r) { return Value::string(origin_of(r).topic); }},
      {"partition", [](const Record& r) { return Value::integer(origin_of(r).partition); }},
      {"offset", [](const Record& r) { return Value::integer(origin_of(r).offset); }},
      {"timestamp",
       [](const Record& r) {
         return r.timestamp == no_timestamp ? Value::null() : Value::integer(r.timestamp);
       }},
      {"tombstone", [](const Record& r) { return Value::boolean(is_null(r.value)); }},
  };
  if (name == "headers") throw ExpressionError(R"(name a header: kafka.headers["name"])");
  Names known{"headers"};
  for (const auto& part : parts) {
    if (part.first == name) {
      return node([read = part.second](const Event& event, Arena&) { return read(*event.record); });
    }
    known.emplace_back(part.first);
  }
  throw ExpressionError("a record has no " + excerpt(name) + suggestion(name, known));
}

void check_arguments(const Syntax& call, size_t least, size_t most) {
  const size_t given = call.operands.size();
  if (given >= least && given <= most) return;
  throw ExpressionError(fmt::format(
      "{} takes {}{} argument{}, counting any value before its dot, not {}", call.text, least,
      least == most ? "" : fmt::format(" to {}", most), most == 1 ? "" : "s", given));
}

void check_member_names(const Syntax& object) {
  std::set<std::string_view> seen;
  for (size_t i = 0; i < object.operands.size(); i += 2) {
    const Syntax& name = object.operands[i];
    if (name.form != Form::string) throw ExpressionError("a name in an object needs quotes");
    if (!seen.insert(name.text).second) {
      throw ExpressionError("an object repeats the name " + excerpt(name.text));
    }
  }
}

class Compiler {
 public:
  Compiler(FieldTable& fields, Names& meta_names) : fields_(fields), meta_names_(meta_names) {}

  Node compile(const Syntax& syntax) {
    switch (syntax.form) {
      case Form::keyword:
      case Form::number:
      case Form::string:
        break;
      case Form::field:
        return std::make_shared<Expression::Node>(fields_.slot(syntax.path));
      case Form::meta:
        return node([slot = meta_slot(meta_names_, syntax.text)](const Event& event, Arena&) {
          return event.meta != nullptr ? event.meta[slot] : Value{};
        });
      case Form::record:
        if (syntax.text == "key" && fields_.key_slot()) return decoded_key(*fields_.key_slot());
        return record_part(syntax.text);
      case Form::index:
        if (!syntax.operands[0].is(Form::record, "headers"))
          return binary(operands(syntax), element);
        return header(compile(syntax.operands[1]));
      case Form::operation:
        return operation(syntax);
      case Form::call:
        return call(syntax);
      case Form::list:
        return variadic(operands(syntax), make_list);
      case Form::object:
        check_member_names(syntax);
        return variadic(operands(syntax), make_object);
    }
    return constant(syntax);
  }

 private:
  Nodes operands(const Syntax& syntax) {
    Nodes nodes;
    for (const Syntax& operand : syntax.operands) nodes.push_back(compile(operand));
    return nodes;
  }

  Node operation(const Syntax& syntax) {
    const std::string& symbol = syntax.text;
    const Syntax& last = syntax.operands.back();
    const Nodes nodes = operands(syntax);
    if (symbol == "!") return logical_not(nodes[0]);
    if (nodes.size() == 1) return unary(nodes[0], negate);
    if (symbol == "&&" || symbol == "||") return logical(nodes, symbol == "||");
    if (symbol == "?") return conditional(nodes);
    if (symbol == "==") return equality(nodes, last);
    if (symbol == "!=") return logical_not(equality(nodes, last));
    if (symbol.starts_with('<') || symbol.starts_with('>')) return comparison(nodes, symbol);
    if (symbol == "in") {
      const bool fixed =
          last.form == Form::list && std::ranges::all_of(last.operands, &Syntax::is_literal);
      return fixed ? among(nodes[0], last.operands) : binary(nodes, is_in);
    }
    return binary(nodes, [sign = symbol.front()](Value left, Value right, Arena& arena) {
      return arithmetic(sign, left, right, arena);
    });
  }

  static Node equality(const Nodes& nodes, const Syntax& second) {
    if (second.is_literal()) return among(nodes[0], {second});
    return binary(nodes, [](Value left, Value right, Arena& arena) {
      return Value::boolean(equal(left, right, arena));
    });
  }

  Node call(const Syntax& syntax) {
    if (syntax.text == "has") return has(syntax);
    if (syntax.text == "matches") {
      check_arguments(syntax, 2, 2);
      return matches(compile(syntax.operands[0]), syntax.operands[1]);
    }
    Names known{"has", "matches"};
    for (const Function& function : functions()) {
      known.emplace_back(function.name);
      if (function.name != syntax.text) continue;
      check_arguments(syntax, function.required, function.parameters.size());
      if (const size_t zone = function.parameters.find('z'); zone < syntax.operands.size())
        check_time_zone(syntax.operands[zone]);
      return variadic(operands(syntax), [&function](std::span<Value> arguments, Arena& arena) {
        return function.call(arguments, arena);
      });
    }
    throw ExpressionError("unknown function " + excerpt(syntax.text) +
                          suggestion(syntax.text, known));
  }

  Node has(const Syntax& syntax) {
    check_arguments(syntax, 1, 1);
    const Form form = syntax.operands[0].form;
    if (form != Form::field && form != Form::meta && form != Form::index) {
      throw ExpressionError("has takes a field, a meta name or a header; compare others with null");
    }
    return unary(compile(syntax.operands[0]),
                 [](Value value, Arena&) { return Value::boolean(!value.is(Kind::missing)); });
  }

  FieldTable& fields_;
  Names& meta_names_;
};

}  // namespace

Expression compile(const Syntax& syntax, FieldTable& fields, Names& meta_names) {
  return {Compiler(fields, meta_names).compile(syntax), normal_form(syntax)};
}

Slot meta_slot(Names& meta_names, const std::string& name) {
  const auto slot = static_cast<Slot>(std::ranges::find(meta_names, name) - meta_names.begin());
  if (slot == meta_names.size()) meta_names.push_back(name);
  return slot;
}

}  // namespace weir::config
