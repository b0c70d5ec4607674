#include "app/status_command.hpp"

#include <fmt/ranges.h>

#include "actors/on_kafka/job_status.hpp"
#include "messages/json_writer.hpp"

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
  std::string json;
  return !text.empty() && append_json(json, Value::string(text)) ? json : "null";
}

std::string as_json(const std::string& job, const JobStatus& status) {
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
  return fmt::format(R"("{}":{{"state":"{}","lag":{},"nodes":[{}],"shards":[{}]}})", job,
                     status.state, status.lag, fmt::join(nodes, ","), fmt::join(shards, ","));
}

std::string as_text(const std::string& job, const JobStatus& status) {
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
  return text;
}

}  // namespace

void status_command(const StatusArguments& arguments) {
  const Plan plan = load(arguments.config);
  std::vector<std::string> reports;
  for (Job& job : make_jobs(plan, 1)) {
    const JobStatus status =
        read_status(KafkaJob(job, plan.kafka, std::string(KafkaJob::operator_address)));
    reports.push_back(arguments.json ? as_json(job.plan.label(), status)
                                     : as_text(job.plan.label(), status));
  }
  if (arguments.json) {
    fmt::print("{{\"jobs\":{{{}}}}}\n", fmt::join(reports, ","));
  } else {
    fmt::print("{}", fmt::join(reports, "\n"));
  }
}

}  // namespace weir
