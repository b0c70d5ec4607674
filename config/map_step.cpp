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

Syntax parse_dropped(std::string_view source) {
  return {.form = Form::field, .path = parse_field_path(unquote(source))};
}

std::vector<FieldPath> read_drops(const Option& option) {
  std::set<FieldPath> paths;
  for (const Option& item : option.items()) {
    if (const auto dropped = StepReader::parse(item, parse_dropped)) paths.insert(dropped->path);
  }
  return {paths.begin(), paths.end()};
}

uint64_t origin(const Definition& definition, const Lineage& input) {
  return Digest().add("name", definition.name).add("is", input.meaning(definition.syntax)).value();
}

}  // namespace

std::vector<Definition> read_definitions(const Option& option) {
  std::vector<Definition> definitions;
  for (const Option& entry : option.nonempty_entries("a name with an expression")) {
    definitions.push_back({entry.name(), read_value(entry), entry});
  }
  return definitions;
}

std::vector<MetaDefinition> read_meta(const Option& option, StepReader& step, Lineage& output) {
  if (option && !option.has_shape(Shape::section)) output.doubtful = true;
  auto definitions = read_definitions(option);
  // Slots then depend only on what the plan's hash covers.
  std::ranges::sort(definitions, {}, &Definition::name);
  std::vector<MetaDefinition> all;
  for (const Definition& meta : definitions) {
    all.push_back(
        {meta_slot(step.job.meta_names, meta.name), step.compile(meta.syntax, meta.option)});
    output.meta[meta.name] = {origin(meta, step.lineage)};
  }
  return all;
}

StepSpec read_map(StepReader& step) {
  MapSpec map;
  step.options.require_any({"fields", "meta", "drop"});
  const Option fields = step.options["fields"];
  const Option keep = step.options["keep"];
  const Option drop = step.options["drop"];
  map.keep = keep.boolean().value_or(static_cast<bool>(drop)) && (fields || drop);
  if (drop && !map.keep) drop.fail(R"(keeps the other fields, so it cannot go with "keep: false")");
  if (map.keep) step.read_payload(keep ? keep : drop);
  map.drop = read_drops(drop);

  Lineage output = step.lineage;
  for (const FieldPath& path : map.drop)
    output.fields[path] = {Digest().add("drop", normal_form(path)).value()};
  if (fields || drop) {
    if (!map.keep) output.fields.clear();
    output.authors = {step.job.steps.size()};
    output.raw_source.clear();
  }
  for (const Definition& field :
       fields.has_shape(Shape::section) ? read_definitions(fields) : read_picks(fields)) {
    map.fields.push_back({field.name, step.compile(field.syntax, field.option)});
    const FieldPath path{field.name};
    std::erase_if(output.fields, [&](const auto& kept) { return kept.first[0] == path[0]; });
    output.fields[path] = {origin(field, step.lineage)};
  }

  map.meta = read_meta(step.options["meta"], step, output);
  step.lineage = std::move(output);
  step.ports = {{"out"}};
  return map;
}

}  // namespace weir::config
