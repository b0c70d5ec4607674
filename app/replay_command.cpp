#include "app/replay_command.hpp"

#include "app/job_arguments.hpp"
#include "config/topic_name.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

/// Anyone may have written to the dead-letter topic.
std::string shown(const std::string& name) {
  return is_legal_topic_name(name) ? name : excerpt(name);
}

}  // namespace

void replay_command(const ReplayArguments& arguments) {
  ReplayRequest request = arguments.request;
  request.since = parse_moment("--since", arguments.since, never);
  request.until = parse_moment("--until", arguments.until, forever);
  const Plan plan = load_one_job(arguments.config);
  Jobs stages = make_jobs(plan, 1);
  const KafkaJob kafka(stages.front(), plan.kafka, "replay");

  const std::string_view verb = request.dry_run ? "would be sent" : "sent";
  size_t sent = 0;
  for (const auto& [outcome, count] : replay_letters(kafka, plan.jobs.front(), request)) {
    std::string fate(outcome.sent_before ? "were sent before" : verb);
    if (!outcome.obstacle.empty()) fate = "cannot be sent: " + outcome.obstacle;
    if (!outcome.sent_before && outcome.obstacle.empty()) sent += count;
    fmt::print("{:>8}  {} at step {}: {}\n", count, shown(outcome.reason), shown(outcome.step),
               fate);
  }
  fmt::print("{} dead letter(s) {} back through job {}\n", sent, verb, plan.jobs.front().name);
}

}  // namespace weir
