#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <set>

#include "tests/chaos/brokers.hpp"
#include "tests/chaos/network.hpp"
#include "tests/chaos/traffic.hpp"
#include "tests/support/weir_process.hpp"

namespace weir::chaos {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Hosts = std::vector<int>;

struct ClusterOptions {
  std::filesystem::path directory;
  int brokers = 1;
  bool default_timeouts = false;
};

/// Brokers, up to three nodes and the traffic through them, with the steps that faults are made
/// of. Every wait is bounded, and throws if a node exits that was not made to.
class Cluster {
 public:
  static constexpr int hosts = 3;
  static constexpr int actor_port = 7400;

  Cluster(const ClusterOptions& options, Workload& workload, Findings& findings);

  const Brokers& brokers() const { return brokers_; }
  Traffic& traffic() { return traffic_; }
  bench::Admin& admin() { return admin_; }
  std::string changelog() const { return job_.group + ".changelog"; }
  Seconds session_timeout() const { return Seconds(options_.default_timeouts ? 10 : 2); }

  /// The hosts that have a process, frozen or not.
  Hosts running() const;
  size_t memory_of(int host) const { return nodes_.at(host).rss_anon(); }

  /// `settings` override the suite's own.
  void start(int host, bench::Settings settings = {});
  /// Starts a node on every host that has none.
  void start_all();
  /// Sends SIGTERM, and requires exit code 0.
  void stop(int host);
  void kill(int host);
  void lose_disk(int host);
  void wake(int host);
  /// Cuts a host off from the brokers, until heal().
  void isolate(int host);
  void heal();

  /// Has the host's node, or else its next one, do `action` at a fault point.
  void arm(int host, const std::string& point, const std::string& action);
  /// Waits until it has.
  void await_fault(int host);

  void pause(Seconds length);
  /// Whether the condition came true in time.
  bool holds_within(Seconds limit, const std::function<bool()>& condition);
  void await(const std::string& what, const std::function<bool()>& condition);
  /// Waits until the group has dropped the frozen and isolated nodes.
  void await_eviction();
  /// Waits until every event up to one that is yet to be sent has its output.
  void await_output();
  /// Waits until the able nodes, and no others, form the group and produce output.
  void await_progress();

  /// Logs a step of a fault. Recovery is timed from the latest.
  void note(const std::string& step);
  /// The longest time from a step to the output after it, since the last call.
  Seconds take_longest_recovery();

 private:
  std::filesystem::path file_of(int host, const std::string& extension) const;
  void check_nodes();
  void reap(int host, int expected_code);
  int able_nodes() const;

  const ClusterOptions options_;
  const Workload::Job job_;
  Network network_;
  Brokers brokers_;
  Traffic traffic_;
  bench::Admin admin_;

  std::map<int, testing::WeirProcess> nodes_;
  std::map<int, std::string> armed_actions_;
  std::set<int> isolated_;
  Clock::time_point last_step_ = Clock::now();
  Seconds longest_recovery_{};
};

}  // namespace weir::chaos
