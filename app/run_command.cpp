#include "app/run_command.hpp"

#include <sched.h>

#include "actors/log.hpp"
#include "actors/node.hpp"
#include "actors/on_files/descriptor.hpp"
#include "actors/on_files/file_run.hpp"
#include "app/exit_code.hpp"
#include "app/file_arguments.hpp"
#include "app/http/server.hpp"
#include "app/report.hpp"
#include "app/stop_signals.hpp"
#include "config/encodings.hpp"

namespace weir {
namespace {

constexpr const char* clear_line = "\r\033[K";

unsigned usable_cores() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  return static_cast<unsigned>(CPU_COUNT(&cores));
}

std::unique_ptr<const Descriptor> open_summary(const std::string& file) {
  return std::unique_ptr<const Descriptor>(
      file == "-" ? new Descriptor(Descriptor::of_standard_output())
                  : new Descriptor(file, O_WRONLY | O_CREAT | O_TRUNC));
}

/// Like a log line, this must not fail the job if nothing reads it.
void show(const std::string& text) {
  std::fputs(text.c_str(), stderr);
}

}  // namespace

void run_command(const RunArguments& arguments) {
  block_stop_signals();

  Plan plan = load(arguments.config);
  if (!arguments.state_dir.empty()) plan.node.state_dir = arguments.state_dir;
  auto inputs = inputs_by_job(plan, arguments.inputs);
  std::unique_ptr<const Descriptor> summary;  // Opened now, so that a bad path costs no run.
  if (!arguments.summary.empty()) summary = open_summary(arguments.summary);

  const unsigned threads = plan.node.threads.value_or(usable_cores());
  const bool on_files = !arguments.inputs.empty();
  if (on_files) spell_records_as_json(plan);
  Jobs jobs = make_jobs(plan, threads);
  // A stage's input has no end until the stages before it have ended.
  const bool in_order = on_files || arguments.until_end;
  std::map<size_t, std::vector<std::pair<Job*, std::shared_ptr<Membership>>>> waves;
  Inspector::KafkaJobs kafka_jobs;
  for (size_t wave = 0; Job & job : jobs) {
    wave = in_order && !job.plan.stage.empty() ? wave + 1 : 0;
    job.until_end = arguments.until_end;
    waves[wave].emplace_back(
        &job, on_files ? start_on_files(job, plan, {inputs[job.plan.name], arguments.output_dir})
                       : join_on_kafka(job, plan, arguments.kafka));
    if (!on_files) kafka_jobs[&job] = kafka_job_of(waves[wave].back().second);
  }

  Node node(threads, on_files ? std::nullopt : plan.cluster);
  Inspector inspector(node, jobs, plan, kafka_jobs);
  const HttpServer http(plan.node.http, inspector);
  const StopSignals signals([&] {
    log_info({}, "stopping");
    node.stop();
  });
  const bool on_terminal = isatty(STDERR_FILENO) == 1;
  std::optional<Failure> failure;
  for (auto wave = waves.begin(); wave != waves.end() && !failure && !node.was_stopped(); ++wave) {
    for (auto& [job, membership] : wave->second) node.start(*job, std::move(membership));
    failure = node.wait([&] {
      // The cursor goes back to the start, so that a log line overwrites this one.
      if (on_terminal) show(fmt::format("{}{}\r", clear_line, progress_line(jobs)));
    });
  }

  if (on_terminal) show(clear_line);
  if (on_files && failure && failure->remedy() == Remedy::rebuild_state)
    failure = beyond_repair(*failure);
  if (!failure) show(ledger_table(jobs));
  try {
    if (summary) summary->write(summary_json(jobs));
  } catch (const Failure& unwritten) {
    if (!failure) throw Failure(Remedy::halt, "{}; only the summary is lost", unwritten.what());
  }
  if (failure) std::_Exit(report_failure(*failure));
}

}  // namespace weir
