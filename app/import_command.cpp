#include "app/import_command.hpp"

#include <algorithm>

#include "actors/on_kafka/key_import.hpp"
#include "app/job_arguments.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

constexpr std::string_view filter_name = "import-where";

const Step& find_dedup(const JobPlan& job, const std::string& name) {
  const auto step = std::ranges::find(job.steps, name, &Step::name);
  const auto* dedup = step == job.steps.end() ? nullptr : std::get_if<DedupSpec>(&step->spec);
  if (dedup == nullptr)
    throw Failure(Remedy::refuse, "job {} has no dedup step {}", job.name, excerpt(name));
  if (!dedup->compare.empty()) {
    throw Failure(Remedy::refuse,
                  "step {} has `compare`, so it needs values as well as keys; run the job over its "
                  "input from the beginning instead",
                  name);
  }
  return *step;
}

/// The job as it would be if the records to import were its input.
JobPlan reading_plan(const ImportArguments& arguments, const JobPlan& job, const Step& dedup) {
  const std::string& source = job.steps[*dedup.keying.sources.begin()].name;
  ConfigArguments config = arguments.config;
  const auto set = [&](std::string_view step, std::string_view option, std::string_view value) {
    config.overrides.push_back(
        fmt::format("jobs.{}.steps.{}.{}={}", job.name, step, option, value));
  };
  if (!arguments.key.empty()) set(dedup.name, "key", arguments.key);
  if (!arguments.time.empty()) {
    set(dedup.name, "clock", "event");
    set(dedup.name, "time", arguments.time);
  }
  if (!arguments.where.empty()) {
    set(filter_name, "type", "filter");
    set(filter_name, "input", source);
    set(filter_name, "where", arguments.where);
    set(filter_name, "discard", "out");
  }
  JobPlan plan = std::move(load_one_job(config).jobs.front());
  auto& spec = std::get<SourceSpec>(std::ranges::find(plan.steps, source, &Step::name)->spec);
  for (DeclaredField& field : spec.fields) field.required = false;
  if (!arguments.as_source && spec.format != Format::raw) {
    spec.format = Format::json;
    spec.schema.reset();
  }
  return plan;
}

void report(const ImportCounts& counts, const std::string& step) {
  fmt::print("Read {} record(s) and stored {} key(s) in step {}.\n", counts.read, counts.stored,
             step);
  if (counts.known > 0) fmt::print("{} key(s) were held already.\n", counts.known);
  if (counts.expired > 0) fmt::print("{} were older than the TTL.\n", counts.expired);
  if (counts.left_out > 0) fmt::print("{} did not meet --where.\n", counts.left_out);
  if (counts.unreadable == 0) return;
  throw Failure(Remedy::halt,
                "{} record(s) gave no key, so their repeats would pass; see --key, --where and "
                "--as-source. The first: {}",
                counts.unreadable, counts.first_problem);
}

}  // namespace

void import_command(const ImportArguments& arguments) {
  if (arguments.topics.empty() && arguments.files.empty())
    throw Failure(Remedy::refuse, "name what to import, with --topic or --file");
  const Plan plan = load_one_job(arguments.config);
  const JobPlan& job = plan.jobs.front();
  const Step& dedup = find_dedup(job, arguments.step);
  const JobPlan reading = reading_plan(arguments, job, dedup);
  KeyImport request{.topics = arguments.topics,
                    .files = arguments.files,
                    .state_dir = plan.node.state_dir,
                    .reading = &reading,
                    .step = dedup.name,
                    .since = parse_moment("--since", arguments.since, never)};
  if (!arguments.state_dir.empty()) request.state_dir = arguments.state_dir;
  if (!arguments.where.empty()) {
    const Step& filter = *std::ranges::find(reading.steps, filter_name, &Step::name);
    request.where = &std::get<FilterSpec>(filter.spec).where;
  }

  for (Job& stage : make_jobs(plan, 1)) {
    if (!stage.plan.steps[&dedup - job.steps.data()].holds_state()) continue;
    KafkaJob kafka(stage, plan.kafka, std::string(KafkaJob::operator_address));
    report(import_keys(kafka, request), dedup.name);
  }
}

}  // namespace weir
