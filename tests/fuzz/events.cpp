// A byte that chooses the format, and a record's value or a whole file.

#include "actors/on_files/line_reader.hpp"
#include "actors/steps/event_json.hpp"
#include "actors/steps/field_reader.hpp"
#include "messages/bytes.hpp"
#include "messages/failure.hpp"
#include "tests/fuzz/sample_job.hpp"
#include "tests/support/temp_dir.hpp"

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

bool read_record(const std::string& source, std::string_view bytes) {
  const JobPlan& plan = sample_job();
  static FieldReader fields(plan);
  const Range range;
  const Record record{.range = &range, .value = bytes};
  Event event{.record = &record, .value = bytes, .author = step_number(source)};
  Arena arena;
  if (fields.read(event, arena)) return false;

  for (const Value value : std::span(event.fields, plan.fields.size())) {
    std::string text;
    require(append_json(text, value), "a field can be written");
    require_json(text);
  }
  TextBuffer json;
  require(append_event_json(json, plan, event, arena), "an event can be written");
  require_json(json.view());
  for (const auto* format : {"avro", "protobuf"})
    convert(Value::object(json.view()), format, arena);
  return true;
}

bool read_whole_file(const std::string& source, std::string_view bytes) {
  static const testing::TempDir directory;
  // Packed bytes could unpack to any size.
  if (bytes.starts_with('\x1F')) return false;
  Records records;
  try {
    LineReader reader("", {.file = directory.write("input", bytes)}, &source_spec(source), {});
    reader.read(records, BatchLimit(sample_job()));
  } catch (const Failure&) {
    return false;
  }
  for (int64_t last = -1; const Record& record : records.items) {
    require(std::exchange(last, record.offset) < record.offset, "offsets rise");
    require(record.offset < record.range->to.offset, "a record lies within its range");
  }
  return !records.items.empty();
}

constexpr size_t first_file_choice = 4;

bool run(std::string_view bytes) {
  const size_t choice = take_choice(bytes, first_file_choice + 2);
  return choice < first_file_choice
             ? read_record(source_names[choice], bytes)
             : read_whole_file(source_names[choice - first_file_choice], bytes);
}

Inputs seeds() {
  Inputs inputs;
  for (const std::string& name : source_names)
    inputs.push_back(with_choice(inputs.size(), sample_record(name)));
  inputs.push_back(with_choice(
      0,
      R"({"at":"2024-01-31T09:05:00+01:00","any":1.5,"raw":"AAE=","sizes":[1],"marks":[-1],)"
      R"("day":"2024-01-31","children":{"1":{}},"uuid":"123e4567-e89b-12d3-a456-426614174000"})"));
  using namespace std::string_view_literals;
  for (const auto json : {"[{\"a\":[1]},\n{\"b\":\"}\\\"\"}, 3]"sv, "{\r\"a\": 1\r}\r{}"sv,
                          "{}\r\n\n{}"sv, "\xFF\xFE{\0}\0"sv})
    inputs.push_back(with_choice(first_file_choice, json));
  inputs.push_back(with_choice(first_file_choice + 1,
                               "Title,,\nid,name,price,paid,uuid\n1,\"a\nb\"\n,,\n\"2\n3\n"));
  return inputs;
}

}  // namespace

const Target events{run, seeds};

}  // namespace weir::fuzz
