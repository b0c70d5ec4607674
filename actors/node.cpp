#include "actors/node.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/scoped_actor.hpp>

#include "actors/cluster/network.hpp"
#include "actors/huge_pages.hpp"
#include "actors/scheduler.hpp"
#include "actors/shell.hpp"
#include "actors/supervisor.hpp"

namespace weir {
namespace {

using Steady = std::chrono::steady_clock;

/// librdkafka can hang while it closes a client.
constexpr auto stop_deadline = std::chrono::seconds(45);

struct Config : caf::actor_system_config {
  Config(unsigned threads, const std::optional<ClusterSettings>& cluster) {
    use_huge_pages();
    use_chain_scheduler(*this, threads);
    if (cluster) Network::configure(*this, *cluster);
  }
};

}  // namespace

struct Node::Actors {
  Actors(unsigned threads, const std::optional<ClusterSettings>& cluster)
      : config(threads, cluster) {
    if (cluster) network.emplace(system, *cluster);
  }

  Config config;
  caf::actor_system system{config};
  std::optional<Network> network;
  caf::scoped_actor self{system};
  std::map<SupervisorActor, std::string> jobs;
  std::atomic<bool> stopped = false;
};

Node::Node(unsigned threads, const std::optional<ClusterSettings>& cluster)
    : actors_(std::make_unique<Actors>(threads, cluster)) {}

Node::~Node() = default;

void Node::start(Job& job, std::shared_ptr<Membership> membership) {
  job.network = network();
  if (job.network != nullptr) job.network->show(job.plan.group_id, job.monitor);
  const auto supervisor = spawn_supervisor(actors_->system, job, std::move(membership));
  actors_->self->monitor(supervisor);
  actors_->jobs.emplace(supervisor, job.plan.label());
}

bool Node::was_stopped() const {
  return actors_->stopped;
}

caf::actor_system& Node::system() const {
  return actors_->system;
}

Network* Node::network() const {
  return actors_->network ? &*actors_->network : nullptr;
}

void Node::stop() {
  actors_->stopped = true;
  caf::anon_send(caf::actor_cast<caf::actor>(actors_->self), Stop{});
}

std::optional<Failure> Node::wait(const std::function<void()>& tick) {
  auto& jobs = actors_->jobs;
  std::optional<Failure> outcome;
  std::optional<Steady::time_point> deadline;
  const auto stop_all = [&] {
    for (const auto& [supervisor, name] : jobs) caf::anon_send(supervisor, Stop{});
    if (!deadline) deadline = Steady::now() + stop_deadline;
  };
  const auto job_ended = [&](const caf::down_msg& down) {
    const auto job =
        std::ranges::find_if(jobs, [&](const auto& entry) { return entry.first == down.source; });
    const std::string name = jobs.extract(job).mapped();
    if (!down.reason || outcome) return;
    const Failure failure = to_failure(down.reason);
    outcome = Failure(failure.remedy(), "job {}: {}", name, failure.what());
    stop_all();
  };
  while (!jobs.empty() && (!deadline || Steady::now() < *deadline)) {
    actors_->self->receive([&](Stop) { stop_all(); }, job_ended,
                           caf::after(std::chrono::milliseconds(500)) >> tick);
  }
  if (!jobs.empty() && !outcome) {
    outcome = Failure(Remedy::halt, "job {} did not stop within {} s; nothing is lost",
                      jobs.begin()->second, stop_deadline.count());
  }
  return outcome;
}

}  // namespace weir
