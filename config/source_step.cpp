#include "config/source_step.hpp"

#include <re2/re2.h>

#include "config/csv_options.hpp"
#include "config/declared_fields.hpp"
#include "config/format_options.hpp"
#include "config/schemas/schema.hpp"

namespace weir::config {
namespace {

void read_topics(StepReader& step, SourceSpec& source) {
  step.options.require_any({"topic", "topic-pattern"});
  for (const Option& item : step.options["topic"].items()) {
    const auto topic = item.topic();
    if (topic && std::ranges::count(source.topics, *topic) == 0) source.topics.push_back(*topic);
  }
  const Option pattern = step.options["topic-pattern"];
  source.topic_pattern = pattern.text().value_or("");
  if (source.topic_pattern.empty()) return;
  if (step.options["topic"]) pattern.fail(R"(cannot go with "topic"; keep one of the two)");
  auto regex = std::make_shared<const RE2>(source.topic_pattern, RE2::Quiet);
  if (!regex->ok())
    pattern.fail("is not a regular expression such as clicks-.*: " + regex->error());
  source.matches_pattern = [regex](std::string_view topic) {
    return RE2::FullMatch({topic.data(), topic.size()}, *regex);
  };
}

void read_formats(StepReader& step, SourceSpec& source) {
  const auto format = step.options["format"].choice<Format>({{"json", Format::json},
                                                             {"raw", Format::raw},
                                                             {"csv", Format::csv},
                                                             {"avro", Format::avro},
                                                             {"protobuf", Format::protobuf}});
  source.format = format.value_or(source.format);
  source.schema = read_schema_options(step, "", format, Role::source);

  const auto key_format = read_key_format(step);
  source.key_format = key_format.value_or(source.key_format);
  source.key_schema = read_schema_options(step, "key-", key_format, Role::source);
  if (source.key_format == Format::raw) return;
  step.job.fields.add_key_slot();
  step.lineage.key = {Digest().add("key-format", format_name(source.key_format)).value()};
}

void add_schema(Digest& digest, std::string_view label, const std::optional<SchemaSpec>& schema) {
  if (schema && schema->from_file) digest.add(label, schema->from_file->normal_form());
}

}  // namespace

StepSpec read_source(StepReader& step) {
  SourceSpec source;
  read_topics(step, source);
  read_formats(step, source);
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

void add_source(Digest& digest, const SourceSpec& source) {
  digest.add_sorted("topic", source.topics);
  if (!source.topic_pattern.empty()) digest.add("topic-pattern", source.topic_pattern);
  if (source.format == Format::raw || source.schema)
    digest.add("format", format_name(source.format));
  add_schema(digest, "schema", source.schema);
  if (source.key_format != Format::raw) digest.add("key-format", format_name(source.key_format));
  add_schema(digest, "key-schema", source.key_schema);
  if (source.format == Format::csv) digest.add("csv", std::string(1, source.separator));
  for (const std::string& column : source.columns) digest.add("column", column);
  if (source.tombstones == Tombstones::drop) digest.add("tombstones", "drop");
  if (source.tombstones == Tombstones::forward) digest.add("tombstones", "forward");
  std::map<uint64_t, bool> fields;
  for (const DeclaredField& field : source.fields) fields[type_hash(field)] = field.required;
  for (const auto& [type, required] : fields) {
    digest.add("declared", type);
    if (required) digest.add("required");
  }
}

}  // namespace weir::config
