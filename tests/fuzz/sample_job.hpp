#pragma once

#include <array>

#include "config/load.hpp"
#include "config/schemas/schema.hpp"
#include "tests/fuzz/target.hpp"

namespace weir::fuzz {

inline const std::array<std::string, 4> source_names{"json", "csv", "avro", "protobuf"};

inline const JobPlan& sample_job() {
  static const Plan plan = load_plan(source_dir / "tests/fuzz/job/job.yaml");
  return plan.jobs.front();
}

inline uint32_t step_number(const std::string& name) {
  const auto& steps = sample_job().steps;
  return static_cast<uint32_t>(std::ranges::find(steps, name, &Step::name) - steps.begin());
}

inline const SourceSpec& source_spec(const std::string& name) {
  return std::get<SourceSpec>(sample_job().steps[step_number(name)].spec);
}

/// A record that the source accepts.
inline std::string sample_record(const std::string& name) {
  const SourceSpec& source = source_spec(name);
  if (source.format == Format::csv)
    return R"(7,"a ""b"", é",1.5,TRUE,123E4567-e89b-12d3-a456-426614174000,1700000000.5,paid)";
  constexpr std::string_view json =
      R"({"id":7,"name":"a\t\u00e9","price":1.5e0,"paid":true,"at":1700000000000,"state":"PAID",)"
      R"("total":12.25,"tags":["x","y"],"counts":{"a":1},"next":{"id":8,"next":{"id":9}}})";
  if (!source.schema) return std::string(json);
  Arena arena;
  std::string bytes;
  source.schema->from_file->write(Value::object(json), bytes, arena);
  return bytes;
}

}  // namespace weir::fuzz
