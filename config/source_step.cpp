#include "config/source_step.hpp"

#include "config/csv_options.hpp"
#include "config/declared_fields.hpp"

namespace weir::config {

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

void add_source(Digest& digest, const SourceSpec& source) {
  digest.add_sorted("topic", source.topics);
  if (source.format == Format::raw) digest.add("format", "raw");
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
