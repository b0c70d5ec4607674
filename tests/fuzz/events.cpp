// A byte that chooses the format, and a record's value.

#include "actors/steps/event_json.hpp"
#include "actors/steps/field_reader.hpp"
#include "messages/bytes.hpp"
#include "tests/fuzz/sample_job.hpp"

namespace weir::fuzz {
namespace {

/// As a sink would.
void convert(Value object, const std::string& format, Arena& arena) {
  const Schema& schema = *source_spec(format).schema->from_file;
  std::string bytes;
  try {
    schema.write(object, bytes, arena);
    require_json(schema.read(bytes, arena).text());
  } catch (const Misfit&) {
    // The schema has no place for it.
  } catch (const FormatError&) {
    // It is past a limit.
  }
}

bool run(std::string_view bytes) {
  const JobPlan& plan = sample_job();
  static FieldReader fields(plan);
  const uint32_t author = step_number(source_names[take_choice(bytes, source_names.size())]);
  const Range range;
  const Record record{.range = &range, .value = bytes};
  Event event{.record = &record, .value = bytes, .author = author};
  Arena arena;
  if (fields.read(event, arena)) return false;

  for (const Value value : std::span(event.fields, plan.fields.size())) {
    std::string text;
    require(append_json(text, value), "a field can be written");
    require_json(text);
  }
  std::string json;
  require(append_event_json(json, plan, event, arena), "an event can be written");
  require_json(json);
  for (const auto* format : {"avro", "protobuf"}) convert(Value::object(json), format, arena);
  return true;
}

Inputs seeds() {
  Inputs inputs;
  for (const std::string& name : source_names)
    inputs.push_back(with_choice(inputs.size(), sample_record(name)));
  inputs.push_back(with_choice(
      0,
      R"({"at":"2024-01-31T09:05:00+01:00","any":1.5,"raw":"AAE=","sizes":[1],"marks":[-1],)"
      R"("day":"2024-01-31","children":{"1":{}},"uuid":"123e4567-e89b-12d3-a456-426614174000"})"));
  return inputs;
}

}  // namespace

const Target events{run, seeds};

}  // namespace weir::fuzz
