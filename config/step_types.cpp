// One function for each type of step. It asks for every option that the type has, whatever the
// others hold, because the section reports the keys that nobody asked for.

#include <fmt/format.h>

#include "config/cel/compiler.hpp"
#include "config/csv_options.hpp"
#include "config/declared_fields.hpp"
#include "config/keying.hpp"
#include "config/plan_hash.hpp"
#include "config/step_reader.hpp"
#include "config/text.hpp"
#include "config/topic_name.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

using Form = Syntax::Form;
using Shape = Tree::Shape;

StepSpec read_source(StepReader& step) {
  SourceSpec source;
  for (const Option& item : step.options.required("topic").items()) {
    const auto topic = item.topic();
    if (topic && std::ranges::count(source.topics, *topic) == 0) source.topics.push_back(*topic);
  }
  source.format =
      step.options["format"]
          .choice<Format>({{"json", Format::json}, {"raw", Format::raw}, {"csv", Format::csv}})
          .value_or(source.format);
  const Option tombstones = step.options["tombstones"];
  if (tombstones) {
    // A faulty value counts as drop, so that a step which reads `dropped` is not blamed too.
    source.tombstones = tombstones
                            .choice<Tombstones>({{"dead-letter", Tombstones::dead_letter},
                                                 {"drop", Tombstones::drop},
                                                 {"forward", Tombstones::forward}})
                            .value_or(Tombstones::drop);
  }
  const Option fields = step.options["fields"];
  if (source.format != Format::raw) {
    source.fields = read_declared_fields(fields, step);
  } else if (fields) {
    fields.fail("a raw source parses nothing; remove this, or give it format json");
  } else {
    step.lineage.raw_source = step.name;
  }
  read_csv_options(step, source);
  source.out_of_order =
      step.options["out-of-order"].duration(/*may_be_zero=*/true).value_or(source.out_of_order);
  source.idle_after = step.options["idle-after"].duration().value_or(source.idle_after);
  step.lineage.sources = {step.job.steps.size()};
  step.ports = {{"out"}};
  if (source.tombstones == Tombstones::drop) step.ports.push_back({"dropped", Fate::ends});
  return source;
}

StepSpec read_filter(StepReader& step) {
  step.ports = {{"out"}, {"rejected", Fate::ends}};
  return FilterSpec{step.condition(step.options.required("where"))};
}

StepSpec read_split(StepReader& step) {
  const Names reserved{"other", "out", "in", "dead-letter"};
  SplitSpec split;
  for (const Option& route : step.options.required("routes").nonempty_entries("a route")) {
    route.check_name();
    const bool is_reserved = std::ranges::count(reserved, route.name()) > 0;
    if (is_reserved) route.fail("a route cannot be named " + alternatives(reserved));
    split.routes.push_back({route.name(), step.condition(route)});
    step.ports.push_back({route.name(), is_reserved ? std::optional(Fate::ends) : std::nullopt});
  }
  if (!split.routes.empty()) step.ports.push_back({"other", Fate::unrouted});
  return split;
}

StepSpec read_dedup(StepReader& step) {
  DedupSpec dedup;
  read_keying(step, Digest().add("kind", "dedup"), {});
  const Option ttl = step.options.required("ttl");
  if (!ttl.is("never")) dedup.ttl = ttl.duration().value_or(forever);
  dedup.renew = step.options["renew"].boolean().value_or(false);
  dedup.pass_missing_key = step.options["missing-key"]
                               .choice<bool>({{"dead-letter", false}, {"pass", true}})
                               .value_or(false);
  if (const Option time = step.options["time"]; time && !step.keying.event_clock) {
    time.fail(R"(goes only with "clock: event")");
  }
  step.ports = {{"out"}, {"duplicates", Fate::ends}};
  if (step.keying.event_clock) step.ports.push_back({"late", Fate::unrouted});
  return dedup;
}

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

/// Requires exactly one of `topic` and `other`, and gives the latter.
Option read_destination(SinkSpec& sink, const std::string& other, StepReader& step) {
  step.options.require_any({"topic", other});
  const Option topic = step.options["topic"];
  Option alternative = step.options[other];
  if (topic && alternative) alternative.fail(R"(cannot go with "topic"; keep one of the two)");
  sink.topic = step.output_topic(topic);
  step.ports = {{"out", Fate::ends}};
  return alternative;
}

Names read_globs(const Option& option, StepReader& step) {
  const auto legal = [](char c) {
    return is_word_character(c) || std::string_view(".-*?[]!").find(c) != std::string_view::npos;
  };
  Names globs;
  for (const Option& item : option.items()) {
    const auto glob = item.text();
    if (!glob) continue;
    if (!std::ranges::all_of(*glob, legal)) {
      item.fail(excerpt(*glob) + " can match no topic; write a name, or a glob like product-*");
    }
    if (is_legal_topic_name(*glob)) step.output_topic(item);
    globs.push_back(*glob);
  }
  return globs;
}

StepSpec read_sink(StepReader& step) {
  SinkSpec sink;
  const Option topic_from = read_destination(sink, "topic-from", step);
  if (const auto syntax = StepReader::parse(topic_from)) {
    if (syntax->is_literal())
      topic_from.fail(R"(is a constant; remove its quotes, or use "topic")");
    sink.topic_from = step.compile(*syntax, topic_from);
  }
  if (topic_from && !step.options["topic"]) step.options.required("allow");
  for (const auto* key : {"allow", "fallback", "create"}) {
    const Option option = step.options[key];
    if (option && !topic_from && step.options["topic"])
      option.fail(R"(goes only with "topic-from")");
  }
  sink.allow = read_globs(step.options["allow"], step);
  sink.fallback = step.output_topic(step.options["fallback"]);
  sink.create = step.options["create"].boolean().value_or(false);
  sink.key = step.expression(step.options["key"]);
  for (const Option& header : step.options["headers"].dotted_entries()) {
    sink.headers.push_back({header.name(), step.expression(header).value_or(Expression{})});
  }
  const Option timestamp = step.options["timestamp"];
  sink.stamp_now = timestamp.is("now");
  if (!sink.stamp_now && !timestamp.is("keep")) sink.timestamp = step.expression(timestamp);
  return sink;
}

StepSpec read_side_output(StepReader& step) {
  SinkSpec sink{.side_output = true};
  sink.file = read_destination(sink, "file", step).text().value_or("");
  return sink;
}

}  // namespace

std::vector<StepKind> built_in_kinds() {
  return {
      {"source", Role::source, read_source},
      {"filter", Role::stateless, read_filter},
      {"split", Role::stateless, read_split},
      {"dedup", Role::keyed, read_dedup},
      {"map", Role::stateless, read_map},
      {"sink", Role::sink, read_sink},
      {"side-output", Role::sink, read_side_output},
  };
}

}  // namespace weir::config
