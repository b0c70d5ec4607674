#include "actors/monitor/inspector.hpp"

#include <caf/scoped_actor.hpp>

#include "actors/cluster/network.hpp"
#include "actors/log.hpp"
#include "actors/monitor/monitor.hpp"
#include "actors/monitor/wire.hpp"
#include "actors/on_kafka/kafka_job.hpp"
#include "actors/shell.hpp"
#include "config/diagnostics.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

using std::chrono::seconds;

constexpr seconds look_patience{2};
/// Forgetting waits for a commit.
constexpr seconds key_patience{20};

template <class Reply, class Actor, class... Question>
Reply ask(const Node& node, const Actor& actor, seconds patience, Question... question) {
  Reply reply;
  std::optional<Failure> failure;
  caf::scoped_actor(node.system())
      ->request(actor, patience, std::move(question)...)
      .receive([&](Reply& given) { reply = std::move(given); },
               [&](const caf::error& error) {
                 failure =
                     error == caf::sec::request_timeout
                         ? Failure(Remedy::restart_source, "no answer in {} s", patience.count())
                         : to_failure(error);
               });
  if (failure) throw Failure(*failure);
  return reply;
}

void check_port(const FoundStep& found, const std::string& port) {
  if (port_named(found.stage.plan, found.step, port)) return;
  config::Names names{"dead-letter"};
  for (const PortId id : found.step.ports) names.push_back(found.stage.plan.ports[id].name);
  throw Failure(Remedy::refuse, "step {} has no port {}{}", found.step.name, excerpt(port),
                config::suggestion(port, names));
}

}  // namespace

Inspector::Inspector(const Node& node, const Jobs& jobs, const Plan& plan, const KafkaJobs& kafka)
    : node_(node),
      jobs_(jobs),
      address_(node.network() != nullptr ? plan.cluster->advertise.text()
                                         : KafkaJob::local_address) {
  for (const auto& [job, clients] : kafka) surveys_.try_emplace(job, *job, clients);
}

bool Inspector::is_ready() const {
  return std::ranges::all_of(jobs_, [](const Job& job) { return job.monitor->is_running(); });
}

Report Inspector::own_report(const Job& stage) {
  return stage.monitor->report();
}

ValueCounts::ByPort Inspector::value_counts(const Job& stage) {
  return stage.monitor->value_counts.counts();
}

Survey::Members Inspector::peers(const Job& stage) {
  if (node_.network() == nullptr) return {};
  auto members = surveys_.at(&stage).members();
  members.erase(address_);
  return members;
}

std::map<std::string, Report> Inspector::reports(const Job& stage) {
  std::map<std::string, Report> reports;
  for (const auto& [peer, shards] : peers(stage)) {
    try {
      reports[peer] =
          from_wire<Report>(ask<std::string>(node_, node_.network()->connect(peer), look_patience,
                                             ReportAtom::value, stage.plan.group_id));
    } catch (const Failure& failure) {
      reports[peer] = {.state = "unreachable", .trouble = failure.what()};
    }
  }
  reports[address_] = own_report(stage);
  return reports;
}

std::optional<Positions> Inspector::input_ends(const Job& stage) {
  return surveys_.empty() ? std::nullopt : surveys_.at(&stage).ends();
}

std::vector<std::string> Inspector::drain(const std::string& job, const Tap& tap) {
  const FoundStep found = find_step(jobs_, job, tap.step);
  check_port(found, tap.port);
  std::vector<std::string> events;
  const auto add = [&](const auto& more) { events.insert(events.end(), more.begin(), more.end()); };
  for (const Job& stage : jobs_) {
    if (stage.plan.name != found.stage.plan.name ||
        std::ranges::find(stage.plan.steps, tap.step, &Step::name)->elsewhere)
      continue;
    add(stage.monitor->taps.drain(tap));
    for (const auto& [peer, shards] : peers(stage)) {
      try {
        add(ask<std::vector<std::string>>(node_, node_.network()->connect(peer), look_patience,
                                          TapAtom::value, stage.plan.group_id, to_wire(tap)));
      } catch (const Failure& failure) {
        write_log(LogLevel::debug, stage.plan.label(), failure.what());
      }
    }
  }
  return events;
}

KeyVerdict Inspector::look_up(const KeyRequest& request) {
  const FoundStep found = find_step(jobs_, request.job, request.step);
  return look_up_key(found, request, [&](ShardId shard, const KeyQuestion& question) {
    try {
      return ask_shard(found.stage, shard, question);
    } catch (const Failure& failure) {
      throw Failure(Remedy::restart_source, "shard {} did not answer: {}; try again", shard,
                    failure.what());
    }
  });
}

KeyAnswer Inspector::ask_shard(const Job& stage, ShardId shard, const KeyQuestion& question) {
  if (const ShardActor local = stage.monitor->shard(shard))
    return ask<KeyAnswer>(node_, local, key_patience, question);
  for (const auto& [peer, shards] : peers(stage)) {
    if (std::ranges::count(shards, shard) == 0) continue;
    return from_wire<KeyAnswer>(ask<std::string>(node_, node_.network()->connect(peer),
                                                 key_patience, KeyAtom::value, stage.plan.group_id,
                                                 shard, to_wire(question)));
  }
  throw Failure(Remedy::restart_source, "it is restoring, or has no owner yet");
}

}  // namespace weir
