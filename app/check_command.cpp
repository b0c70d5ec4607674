#include "app/check_command.hpp"

#include <fmt/ranges.h>

#include "actors/formats/registry_check.hpp"
#include "actors/on_kafka/connection_check.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

// What a dedup step needs for each key that it holds, with the quarter TTL that expiry lags by.
constexpr double disk_per_key = 32;
constexpr double changelog_per_key = 26;
constexpr double index_per_key = 5;

std::string in_units(double bytes) {
  constexpr double mib = 1 << 20;
  constexpr double gib = 1 << 30;
  return bytes < gib ? fmt::format("{:.0f} MiB", std::ceil(bytes / mib))
                     : fmt::format("{:.1f} GiB", bytes / gib);
}

std::vector<std::string> inputs_of(const JobPlan& job) {
  std::vector<std::string> inputs = job.input_topics();
  for (const Step& step : job.steps) {
    const auto* source = std::get_if<SourceSpec>(&step.spec);
    if (source != nullptr && source->matches_pattern)
      inputs.push_back("topics matching " + excerpt(source->topic_pattern));
  }
  return inputs;
}

void estimate(const Job& stage, size_t node_memory, double rate, const Finding& report) {
  for (const Step& step : stage.plan.steps) {
    const auto* dedup = std::get_if<DedupSpec>(&step.spec);
    if (dedup == nullptr || !step.holds_state()) continue;
    constexpr Millis day = 86'400'000;
    const bool grows = dedup->ttl == forever;
    const double keys = rate * static_cast<double>(grows ? day : dedup->ttl) / 1000 *
                        (dedup->compare.empty() ? 1 : 2);
    const double share =
        static_cast<double>(stage.step_memory(1)) / static_cast<double>(node_memory);
    const double memory = keys * index_per_key / share;
    report(
        grows || memory > static_cast<double>(node_memory) ? Verdict::warning : Verdict::fine,
        fmt::format("step {} holds {:.0f} keys{}: {} of disk and, for full speed, {} of "
                    "node.memory over all nodes, and {} of changelog for each replica",
                    step.name, keys, grows ? " more each day" : "", in_units(keys * disk_per_key),
                    in_units(memory), in_units(keys * changelog_per_key)));
  }
}

}  // namespace

void check_command(const CheckArguments& arguments) {
  const Plan plan = load(arguments.config);
  size_t faults = 0;
  const Finding report = [&](Verdict verdict, const std::string& text) {
    constexpr std::string_view labels[] = {"ok", "warning", "FAILED"};
    fmt::print("  {:<8} {}\n", labels[static_cast<size_t>(verdict)], text);
    if (verdict == Verdict::fault) ++faults;
  };
  for (Job& stage : make_jobs(plan, 1)) {
    const JobPlan& job = stage.plan;
    if (job.stage.empty()) {
      fmt::print("{}: ok, {} steps in {} shards, reading {}\n", job.name, job.steps.size(),
                 job.shards, fmt::join(inputs_of(job), ", "));
    }
    if (arguments.rate > 0) estimate(stage, plan.node.memory, arguments.rate, report);
    if (!arguments.connect) continue;
    check_registry(job, report);
    KafkaJob kafka(stage, plan.kafka, "check");
    check_connection(kafka, report);
  }
  if (faults > 0) throw Failure(Remedy::halt, "{} check(s) failed", faults);
}

}  // namespace weir
