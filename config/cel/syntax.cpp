#include "config/cel/syntax.hpp"

#include "config/text.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

using Form = Syntax::Form;

std::string string_literal(std::string_view text) {
  std::string literal;
  append_json_string(literal, text);
  return literal;
}

std::string member(std::string_view name) {
  return is_identifier(name) ? "." + std::string(name) : "[" + string_literal(name) + "]";
}

bool is_reserved(std::string_view name) {
  constexpr std::string_view words[] = {"event", "meta", "kafka", "true", "false", "null", "in"};
  return std::ranges::count(words, name) > 0;
}

std::string operand(const Syntax& syntax) {
  return syntax.form == Form::operation ? "(" + normal_form(syntax) + ")" : normal_form(syntax);
}

std::string operation(const Syntax& syntax) {
  const auto& operands = syntax.operands;
  if (operands.size() == 1) return syntax.text + operand(operands[0]);
  std::string text = operand(operands[0]);
  for (size_t i = 1; i < operands.size(); ++i) {
    text += syntax.text == "?" && i == 2 ? " : " : " " + syntax.text + " ";
    text += operand(operands[i]);
  }
  return text;
}

std::string items(const Syntax& syntax) {
  std::string text;
  for (size_t i = 0; i < syntax.operands.size(); ++i) {
    if (i > 0) text += syntax.form == Form::object && i % 2 == 1 ? ": " : ", ";
    text += normal_form(syntax.operands[i]);
  }
  return text;
}

void collect(const Syntax& syntax, Reads& reads) {
  if (syntax.form == Form::field) reads.fields.insert(syntax.path);
  if (syntax.form == Form::meta) reads.meta.insert(syntax.text);
  if (syntax.form == Form::record) reads.record.insert(syntax.text);
  for (const Syntax& inner : syntax.operands) collect(inner, reads);
}

}  // namespace

std::string normal_form(const FieldPath& path) {
  std::string text;
  for (const auto& segment : path) {
    const auto* name = std::get_if<std::string>(&segment);
    text += name ? member(*name) : "[" + std::to_string(std::get<size_t>(segment)) + "]";
  }
  const bool bare = text.starts_with('.') && !is_reserved(std::get<std::string>(path.front()));
  return bare ? text.substr(1) : "event" + text;
}

std::string normal_form(const Syntax& syntax) {
  switch (syntax.form) {
    case Form::keyword:
    case Form::number:
      break;
    case Form::string:
      return string_literal(syntax.text);
    case Form::field:
      return normal_form(syntax.path);
    case Form::meta:
      return "meta" + member(syntax.text);
    case Form::record:
      return "kafka" + member(syntax.text);
    case Form::index:
      return operand(syntax.operands[0]) + "[" + normal_form(syntax.operands[1]) + "]";
    case Form::operation:
      return operation(syntax);
    case Form::call:
      return syntax.text + "(" + items(syntax) + ")";
    case Form::list:
      return "[" + items(syntax) + "]";
    case Form::object:
      return "{" + items(syntax) + "}";
  }
  return syntax.text;
}

Reads reads_of(const Syntax& syntax) {
  Reads reads;
  collect(syntax, reads);
  return reads;
}

}  // namespace weir::config
