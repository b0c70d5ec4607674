#include "app/status_command.hpp"

#include <fmt/ranges.h>

#include "actors/on_kafka/job_status.hpp"
#include "app/http/node_client.hpp"

namespace weir {
namespace {

std::vector<std::string> names_of(const std::vector<Input>& inputs) {
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const Input& input : inputs)
    names.push_back(fmt::format("{}/{}", input.topic, input.partition));
  return names;
}

std::string json_string_or_null(const std::string& text) {
  return text.empty() ? "null" : json_text(text);
}

/// Only the nodes know of these, and status must work without them.
JsonView live_jobs(const Plan& plan, const std::string& node) {
  try {
    return NodeClient(plan.node.http, node).status(3)["jobs"];
  } catch (const Failure&) {
    if (!node.empty()) throw;
    return JsonView("");
  }
}

using SideOutputs = std::vector<JsonView>;

SideOutputs side_outputs(const JobPlan& plan, const JsonView& live_job) {
  SideOutputs steps;
  // A later stage has a group of its own, so they are listed once.
  if (live_job["group-id"].text() != plan.group_id) return steps;
  for (const auto& [unnamed, step] : live_job["steps"].members()) {
    if (!step["latest"].is_null()) steps.push_back(step);
  }
  return steps;
}

std::string as_json(const std::string& job, const JobStatus& status, const SideOutputs& steps) {
  JsonFields sides;
  for (const JsonView& step : steps) {
    sides.emplace_back(step["name"].text(), json_object({{"count", step["totals"]["out"].json()},
                                                         {"latest", step["latest"].json()}}));
  }
  std::vector<std::string> nodes;
  for (const JobStatus::Node& node : status.nodes) {
    nodes.push_back(fmt::format(R"({{"address":{},"shards":[{}],"inputs":[{:?}]}})",
                                json_string_or_null(node.address), fmt::join(node.shards, ","),
                                fmt::join(names_of(node.inputs), ",")));
  }
  std::vector<std::string> shards;
  for (const JobStatus::Shard& shard : status.shards) {
    shards.push_back(fmt::format(R"({{"shard":{},"owner":{},"lag":{},"state":"{}"}})",
                                 shards.size(), json_string_or_null(shard.owner), shard.lag,
                                 shard.state));
  }
  return fmt::format(
      R"("{}":{{"state":"{}","lag":{},"nodes":[{}],"shards":[{}],"side-outputs":{}}})", job,
      status.state, status.lag, fmt::join(nodes, ","), fmt::join(shards, ","), json_object(sides));
}

std::string as_text(const std::string& job, const JobStatus& status, const SideOutputs& steps) {
  std::string text = fmt::format("{}: {}, lag {}\n", job, status.state, status.lag);
  for (const JobStatus::Node& node : status.nodes) {
    text += fmt::format("  node {}\n    shards: {}\n    inputs: {}\n", node.address,
                        fmt::join(node.shards, " "), fmt::join(names_of(node.inputs), " "));
  }
  const auto add_row = [&](const auto& shard, const auto& state, const auto& lag,
                           const auto& owner) {
    text += fmt::format("  {:>5}  {:<9}  {:>12}  {}\n", shard, state, lag, owner);
  };
  add_row("shard", "state", "lag", "owner");
  for (size_t id = 0; id < status.shards.size(); ++id) {
    const JobStatus::Shard& shard = status.shards[id];
    add_row(id, shard.state, shard.lag, shard.owner.empty() ? "-" : shard.owner);
  }
  for (const JsonView& step : steps) {
    text += fmt::format("  side output {}: {} events\n", step["name"].text(),
                        step["totals"]["out"].json());
    const auto latest = step["latest"].members();
    for (const auto& [unnamed, event] : std::span(latest).first(std::min<size_t>(latest.size(), 3)))
      text += fmt::format("    {}\n", printable(shortened(event["value"].text(), 200)));
  }
  return text;
}

}  // namespace

void status_command(const StatusArguments& arguments) {
  const Plan plan = load(arguments.config);
  const JsonView live = live_jobs(plan, arguments.node);
  std::vector<std::string> reports;
  for (Job& job : make_jobs(plan, 1)) {
    const JobStatus status =
        read_status(KafkaJob(job, plan.kafka, std::string(KafkaJob::operator_address)));
    const SideOutputs sides = side_outputs(job.plan, live[job.plan.name]);
    reports.push_back(arguments.json ? as_json(job.plan.label(), status, sides)
                                     : as_text(job.plan.label(), status, sides));
  }
  if (arguments.json) {
    fmt::print("{{\"jobs\":{{{}}}}}\n", fmt::join(reports, ","));
  } else {
    fmt::print("{}", fmt::join(reports, "\n"));
  }
}

}  // namespace weir
