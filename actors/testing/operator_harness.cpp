#include "actors/testing/operator_harness.hpp"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "actors/testing/record_diff.hpp"
#include "config/diagnostics.hpp"
#include "config/text.hpp"

namespace weir::testing {
namespace {

const std::string step_name = "operator";

std::string topic_of(const std::string& port) {
  return "port." + port;
}

config::Names ports_of(const JobPlan& job) {
  config::Names names;
  for (const PortId port : std::ranges::find(job.steps, step_name, &Step::name)->ports)
    names.push_back(job.ports[port].name);
  return names;
}

std::string job_yaml(const StepType& type, std::string_view options, const config::Names& ports) {
  using config::Names;
  const Names inputs =
      type.inputs == StepType::Inputs::two ? Names{"left", "right"} : Names{"input"};
  std::string yaml = "jobs:\n harness:\n  shards: 1\n  steps:\n";
  for (const std::string& input : inputs) {
    yaml += fmt::format(
        "   {0}: {{type: source, topic: {0}, tombstones: forward, out-of-order: 36500d}}\n", input);
  }
  for (const std::string& port : ports) {
    yaml += fmt::format("   to-{}: {{type: sink, input: {}, topic: {}}}\n", port,
                        port == "out" ? step_name : fmt::format("{}.{}", step_name, port),
                        topic_of(port));
  }
  yaml += fmt::format("   {}:\n    type: {}\n", step_name, type.name);
  for (const std::string& input : inputs) yaml += fmt::format("    {0}: {0}\n", input);
  // A merge key takes the options however they are indented, and in braces too.
  if (!config::trim(options).empty()) yaml += "    <<:\n     ";
  for (const char c : options) c == '\n' ? yaml += "\n     " : yaml += c;
  return yaml;
}

/// A step's ports are known only once it has been loaded.
Plan plan_round(const StepType& type, std::string_view options) {
  const Plan draft = plan_from_yaml(job_yaml(type, options, {"out"}), {type});
  return plan_from_yaml(job_yaml(type, options, ports_of(draft.jobs.front())), {type});
}

void require_among(const config::Names& names, const std::string& name, std::string_view what) {
  if (std::ranges::count(names, name) > 0) return;
  throw std::invalid_argument(
      fmt::format("the operator has no {} {:?}{}", what, name, config::suggestion(name, names)));
}

}  // namespace

OperatorHarness::OperatorHarness(const StepType& type, std::string_view options, Millis start_time)
    : driver_(plan_round(type, options), {.start_time = start_time}) {}

OperatorHarness::~OperatorHarness() {
  try {
    for (const DeadLetter& letter : take_dead_letters())
      ADD_FAILURE() << "The operator made a dead letter that the test did not take:\n  "
                    << letter.json;
  } catch (const Failure&) {
    // The call that met the halt has thrown it already.
  }
}

void OperatorHarness::push_record(const std::string& input, TopicRecord record) {
  require_among(driver_.plan().source_topics(), input, "input");
  driver_.push_record(input, std::move(record));
  driver_.settle();
}

void OperatorHarness::advance_watermark(Millis time) {
  driver_.restart_at_watermark(step_name, time);
  driver_.settle();
}

void OperatorHarness::snapshot_and_restore() {
  driver_.crash();
  driver_.settle();
}

std::vector<TopicRecord> OperatorHarness::take(const std::string& port) {
  require_among(ports_of(driver_.plan()), port, "port");
  return driver_.take(topic_of(port));
}

void OperatorHarness::expect(const std::string& port, const std::vector<std::string>& events,
                             std::source_location caller) {
  std::vector<ExpectedRecord> expected;
  expected.reserve(events.size());
  for (const std::string& event : events) expected.push_back({event});
  const auto lines = diff_records(expected, take(port), {.in_order = true});
  if (lines.empty()) return;
  ADD_FAILURE_AT(caller.file_name(), static_cast<int>(caller.line()))
      << fmt::format("On port {}:\n  {}", port, fmt::join(lines, "\n  "));
}

int64_t OperatorHarness::count(const std::string& name) {
  const Figures figures = driver_.figures(step_name);
  require_among(names_of(figures), name, "figure");
  return figures.at(name);
}

}  // namespace weir::testing
