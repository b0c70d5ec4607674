#include "config/map_step.hpp"

#include <fmt/format.h>

#include "config/cel/compiler.hpp"
#include "config/plan_hash.hpp"
#include "config/text.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

using Form = Syntax::Form;
using Shape = Tree::Shape;

/// A field or meta that a map defines.
struct Definition {
  std::string name;
  Syntax syntax;
  Option option;
};

/// An expression, or a section of them that builds an object. Null stands in for a faulty one.
Syntax read_value(const Option& option) {
  if (!is_utf8(option.name())) option.fail("a name must be UTF-8 text");
  if (option && option.tree().is_blank()) {
    option.fail(R"(needs an expression; in YAML, write "null" in quotes)");
  } else if (option.has_shape(Shape::section)) {
    Syntax object{Form::object};
    for (const Option& entry : option.entries()) {
      object.operands.push_back({Form::string, entry.name()});
      object.operands.push_back(read_value(entry));
    }
    return object;
  } else if (auto syntax = StepReader::parse(option)) {
    return std::move(*syntax);
  }
  return {Form::keyword, "null"};
}

std::vector<Definition> read_definitions(const Option& option) {
  std::vector<Definition> definitions;
  for (const Option& entry : option.nonempty_entries("a name with an expression")) {
    definitions.push_back({entry.name(), read_value(entry), entry});
  }
  return definitions;
}

std::optional<std::string> last_name(const Syntax& path) {
  if (path.form == Form::index) {
    const Syntax& key = path.operands[1];
    return key.form == Form::string ? std::optional(key.text) : std::nullopt;
  }
  if (path.form != Form::field) return path.text;
  const auto* name = path.path.empty() ? nullptr : std::get_if<std::string>(&path.path.back());
  return name != nullptr ? std::optional(*name) : std::nullopt;
}

Syntax parse_pick(std::string_view source) {
  try {
    return parse_path(unquote(source));
  } catch (const ExpressionError& error) {
    throw ExpressionError(fmt::format(
        R"({}; a list takes paths such as user.id or event["a b"], and the form NAME: EXPRESSION )"
        "takes the rest",
        error.what()));
  }
}

std::vector<Definition> read_picks(const Option& option) {
  std::vector<Definition> picks;
  for (const Option& item : option.items()) {
    auto path = StepReader::parse(item, parse_pick);
    if (!path) continue;
    const auto name = last_name(*path);
    if (!name) {
      item.fail(normal_form(*path) + " does not end in a name; use the form NAME: EXPRESSION");
    } else if (std::ranges::count(picks, *name, &Definition::name) > 0) {
      item.fail(fmt::format("two fields would be named {}; use the form NAME: EXPRESSION",
                            excerpt(*name)));
    } else {
      picks.push_back({*name, std::move(*path), item});
    }
  }
  return picks;
}

}  // namespace

StepSpec read_map(StepReader& step) {
  MapSpec map;
  step.options.require_any({"fields", "meta"});
  const Option fields = step.options["fields"];
  const Option keep = step.options["keep"];
  map.keep = keep.boolean().value_or(false) && fields;
  if (map.keep) step.read_payload(keep);

  Lineage output = step.lineage;
  const auto origin = [&](const Definition& definition) {
    return Digest()
        .add("name", definition.name)
        .add("is", step.lineage.meaning(definition.syntax))
        .value();
  };
  if (fields) {
    if (!map.keep) output.fields.clear();
    output.authors = {step.job.steps.size()};
    output.raw_source.clear();
  }
  for (const Definition& field :
       fields.has_shape(Shape::section) ? read_definitions(fields) : read_picks(fields)) {
    map.fields.push_back({field.name, step.compile(field.syntax, field.option)});
    const FieldPath path{field.name};
    std::erase_if(output.fields, [&](const auto& kept) { return kept.first[0] == path[0]; });
    output.fields[path] = {origin(field)};
  }

  const Option attached = step.options["meta"];
  if (attached && !attached.has_shape(Shape::section)) output.doubtful = true;
  auto definitions = read_definitions(attached);
  // Slots then depend only on what the plan's hash covers.
  std::ranges::sort(definitions, {}, &Definition::name);
  for (const Definition& meta : definitions) {
    map.meta.push_back(
        {meta_slot(step.job.meta_names, meta.name), step.compile(meta.syntax, meta.option)});
    output.meta[meta.name] = {origin(meta)};
  }
  step.lineage = std::move(output);
  step.ports = {{"out"}};
  return map;
}

}  // namespace weir::config
