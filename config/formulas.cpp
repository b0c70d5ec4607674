#include "config/formulas.hpp"

#include <fmt/ranges.h>

#include "config/cel/compiler.hpp"
#include "config/map_step.hpp"

namespace weir::config {
namespace {

using Form = Syntax::Form;

class FormulaReader {
 public:
  FormulaReader(StepReader& step, const Names& functions, const Names& variables)
      : step_(step), functions_(functions), variables_(variables) {
    for (const Option& part : step.options["key"].items()) {
      const auto syntax = StepReader::parse(part);
      key_parts_.push_back(syntax ? normal_form(*syntax) : "");
    }
  }

  Formulas read(const Option& option) && {
    for (Definition& field : read_definitions(option)) {
      try {
        const std::string text = normal_form(field.syntax);
        replace_terms(field.syntax, field.option);
        Names no_meta;
        const Expression compiled = compile(field.syntax, slots_, no_meta);
        formulas_.fields.push_back({field.name, compiled.described_as(text)});
      } catch (const ExpressionError& error) {
        field.option.fail(error.what());
      }
    }
    return std::move(formulas_);
  }

 private:
  void replace_terms(Syntax& syntax, const Option& option) {
    if (auto term = as_term(syntax, option)) {
      syntax = {.form = Form::field, .path = {term->text}};
      if (slots_.slot(syntax.path) == formulas_.terms.size())
        formulas_.terms.push_back(std::move(*term));
    } else if (syntax.form == Form::field || syntax.form == Form::meta ||
               syntax.form == Form::record) {
      throw ExpressionError(fmt::format(
          "{} may differ between a key's events; use a part of the key, {}, or one of {}()",
          normal_form(syntax), fmt::join(variables_, ", "), fmt::join(functions_, "(), ")));
    } else {
      for (Syntax& operand : syntax.operands) replace_terms(operand, option);
    }
  }

  std::optional<Formulas::Term> as_term(const Syntax& syntax, const Option& option) {
    if (syntax.is_literal()) return std::nullopt;
    Formulas::Term term{normal_form(syntax)};
    if (std::ranges::count(variables_, term.text) > 0) {
      term.name = term.text;
      return term;
    }
    if (const auto part = std::ranges::find(key_parts_, term.text); part != key_parts_.end()) {
      term.key_part = static_cast<size_t>(part - key_parts_.begin());
      return term;
    }
    if (syntax.form != Form::call || syntax.operands.size() > 1 ||
        std::ranges::count(functions_, syntax.text) == 0) {
      return std::nullopt;
    }
    term.name = syntax.text;
    if (!syntax.operands.empty()) term.argument = step_.compile(syntax.operands[0], option);
    return term;
  }

  StepReader& step_;
  const Names& functions_;
  const Names& variables_;
  Names key_parts_;
  FieldTable slots_;
  Formulas formulas_;
};

}  // namespace

Formulas read_formulas(const Option& option, StepReader& step, const Names& functions,
                       const Names& variables) {
  return FormulaReader(step, functions, variables).read(option);
}

}  // namespace weir::config
