#include "tests/chaos/cluster.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "tests/support/command.hpp"

namespace weir::chaos {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

constexpr Seconds patience = 90s;

}  // namespace

Cluster::Cluster(const ClusterOptions& options, Workload& workload, Findings& findings)
    : options_(options),
      job_(workload.job()),
      network_(hosts),
      brokers_(options.brokers, options.directory),
      traffic_(brokers_.addresses(), workload, findings),
      admin_(brokers_.addresses()) {
  for (int host = 1; host <= hosts; ++host) {
    testing::run_command(fmt::format("{} {} {}", testing::script("certs"),
                                     testing::shell_word(options.directory), Network::name(host)));
  }
}

fs::path Cluster::file_of(int host, const std::string& extension) const {
  return options_.directory / (Network::name(host) + extension);
}

Hosts Cluster::running() const {
  Hosts all;
  for (const auto& [host, node] : nodes_) all.push_back(host);
  return all;
}

void Cluster::start(int host, bench::Settings settings) {
  note("start " + Network::name(host));
  settings.insert({{"kafka.bootstrap-servers", brokers_.addresses()},
                   {"node.state-dir", file_of(host, ".state")},
                   // Little, so that a stall soon fills every buffer.
                   {"node.memory", "128MiB"},
                   {"cluster.listen", fmt::format("0.0.0.0:{}", actor_port)},
                   {"cluster.advertise", fmt::format("{}:{}", Network::address(host), actor_port)},
                   {"cluster.tls.cert", file_of(host, ".pem")},
                   {"cluster.tls.key", file_of(host, ".key")},
                   {"cluster.tls.ca", options_.directory / "ca.pem"}});
  if (!options_.default_timeouts) {
    settings.insert({{"kafka.consumer.session.timeout.ms", "2000"},
                     {"kafka.producer.transaction.timeout.ms", "3000"},
                     {"kafka.consumer.topic.metadata.refresh.interval.ms", "2000"}});
  }
  Strings arguments = job_.arguments;
  arguments.insert(arguments.begin(), "run");
  for (const auto& [key, value] : settings) {
    arguments.push_back(fmt::format("--set={}={}", key, value));
  }
  testing::Launch launch{Network::enter(host), file_of(host, ".log")};
  launch.prefix.insert(launch.prefix.begin(),
                       "WEIR_FAULT_FILE=" + file_of(host, ".fault").string());
  nodes_.try_emplace(host, arguments, "/dev/null", launch);
}

void Cluster::start_all() {
  for (int host = 1; host <= hosts; ++host) {
    if (!nodes_.contains(host)) start(host);
  }
}

void Cluster::stop(int host) {
  note("stop " + Network::name(host));
  nodes_.at(host).signal(SIGTERM);
  reap(host, 0);
}

void Cluster::kill(int host) {
  note("kill " + Network::name(host));
  nodes_.at(host).signal(SIGKILL);
  reap(host, 128 + SIGKILL);
}

void Cluster::reap(int host, int expected_code) {
  const int code = nodes_.at(host).wait().code;
  nodes_.erase(host);
  if (code != expected_code) {
    throw std::runtime_error(fmt::format("{} exited with {}", Network::name(host), code));
  }
}

void Cluster::lose_disk(int host) {
  note("lose the disk of " + Network::name(host));
  fs::remove_all(file_of(host, ".state"));
}

void Cluster::wake(int host) {
  note("wake " + Network::name(host));
  nodes_.at(host).signal(SIGCONT);
}

void Cluster::isolate(int host) {
  note("cut " + Network::name(host) + " off from the brokers");
  Network::cut(host, Network::hub);
  isolated_.insert(host);
}

void Cluster::heal() {
  note("heal the network");
  network_.heal();
  isolated_.clear();
}

void Cluster::arm(int host, const std::string& point, const std::string& action) {
  note(fmt::format("arm {} with {} {}", Network::name(host), point, action));
  // The node must not find half of it.
  std::ofstream(file_of(host, ".arming")) << point << ' ' << action;
  fs::rename(file_of(host, ".arming"), file_of(host, ".fault"));
  armed_actions_[host] = action;
}

void Cluster::await_fault(int host) {
  const std::string action = armed_actions_.at(host);
  await(Network::name(host) + " reaches its fault point", [&] {
    if (fs::exists(file_of(host, ".fault"))) return false;
    return action != "stop" || nodes_.at(host).is_frozen();
  });
  armed_actions_.erase(host);
  if (action == "kill") reap(host, 128 + SIGKILL);
  note(Network::name(host) + " has reached its fault point");
}

void Cluster::check_nodes() {
  for (auto& [host, node] : nodes_) {
    if (node.is_running()) continue;
    const bool was_armed = armed_actions_.contains(host) && armed_actions_[host] == "kill";
    if (was_armed && !fs::exists(file_of(host, ".fault"))) continue;
    throw std::runtime_error(
        fmt::format("{} exited by itself, with {}", Network::name(host), node.wait().code));
  }
}

bool Cluster::holds_within(Seconds limit, const std::function<bool()>& condition) {
  const auto deadline = Clock::now() + limit;
  while (Clock::now() < deadline) {
    check_nodes();
    traffic_.check();
    if (condition()) return true;
    std::this_thread::sleep_for(25ms);
  }
  return false;
}

void Cluster::pause(Seconds length) {
  holds_within(length, [] { return false; });
}

void Cluster::await(const std::string& what, const std::function<bool()>& condition) {
  if (!holds_within(patience, condition)) throw std::runtime_error("gave up waiting until " + what);
}

int Cluster::able_nodes() const {
  return static_cast<int>(std::ranges::count_if(nodes_, [&](const auto& entry) {
    return !entry.second.is_frozen() && !isolated_.contains(entry.first);
  }));
}

void Cluster::await_eviction() {
  await("the group drops a node", [&] { return admin_.member_count(job_.group) <= able_nodes(); });
}

void Cluster::await_output() {
  const uint64_t unsent = traffic_.sent();
  if (!holds_within(patience, [&] { return traffic_.answered() > unsent; })) {
    throw std::runtime_error(fmt::format("no progress: event {} of {} has no output",
                                         traffic_.answered(), traffic_.sent()));
  }
  longest_recovery_ = std::max<Seconds>(longest_recovery_, Clock::now() - last_step_);
}

void Cluster::await_progress() {
  // A dead member can pass for the node that replaces it, so the group is looked at again.
  await("the group is stable", [&] {
    if (!admin_.is_stable(job_.group, able_nodes())) return false;
    await_output();
    return admin_.is_stable(job_.group, able_nodes());
  });
}

void Cluster::note(const std::string& step) {
  last_step_ = Clock::now();
  const auto now = std::chrono::system_clock::now();
  fmt::print(stderr, "{:%T}.{:03} {}\n", fmt::gmtime(now), now.time_since_epoch() / 1ms % 1000,
             step);
}

Seconds Cluster::take_longest_recovery() {
  return std::exchange(longest_recovery_, {});
}

}  // namespace weir::chaos
