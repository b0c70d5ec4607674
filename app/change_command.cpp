#include "app/change_command.hpp"

#include <unistd.h>

#include <iostream>

#include <boost/algorithm/string/predicate.hpp>

#include "app/job_arguments.hpp"

namespace weir {
namespace {

constexpr std::string_view group_prefix = "group:";

int64_t parse_target(const std::string& text) {
  if (boost::iequals(text, "earliest")) return kafka::Admin::earliest;
  if (boost::iequals(text, "latest")) return kafka::Admin::latest;
  return std::max<Millis>(parse_moment("--to", text, 0, "earliest, latest, group:NAME, "), 0);
}

/// A later stage holds the state of the step that it is named for, and its links are never rewound.
JobChange part_for(const JobPlan& stage, JobChange change) {
  std::erase_if(change.drop_state, [&](const std::string& name) {
    const auto step = std::ranges::find(stage.steps, name, &Step::name);
    return step == stage.steps.end() ? !stage.stage.empty() : step->elsewhere;
  });
  if (!stage.stage.empty()) change.to.reset();
  return change;
}

void ask_to_go_on() {
  if (isatty(STDIN_FILENO) != 1)
    throw Failure(Remedy::refuse, "nothing was changed; add --yes to go ahead");
  fmt::print(stderr, "Go ahead? [y/N] ");
  std::string answer;
  std::getline(std::cin, answer);
  if (!boost::iequals(answer, "y") && !boost::iequals(answer, "yes"))
    throw Failure(Remedy::refuse, "nothing was changed");
}

}  // namespace

void change_command(const ChangeArguments& arguments) {
  JobChange change = arguments.change;
  if (arguments.to.starts_with(group_prefix) && arguments.to != group_prefix) {
    change.to = kafka::Admin::earliest;
    change.to_group = arguments.to.substr(group_prefix.size());
  } else if (!arguments.to.empty()) {
    change.to = parse_target(arguments.to);
  }
  const Plan plan = load_one_job(arguments.config);

  Jobs stages = make_jobs(plan, 1);
  for (Job& stage : stages) {
    KafkaJob kafka(stage, plan.kafka, std::string(KafkaJob::operator_address));
    change_job(kafka, part_for(stage.plan, change), [&](const std::string& account) {
      fmt::print("This will {} job {}:\n{}", change.is_reset ? "reset" : "upgrade",
                 stage.plan.label(), account);
      std::fflush(stdout);
      if (!arguments.yes) ask_to_go_on();
    });
  }
  fmt::print("Done. Start the nodes with this config.\n");
}

}  // namespace weir
