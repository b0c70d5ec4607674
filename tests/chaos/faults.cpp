#include "tests/chaos/faults.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::chaos {
namespace {

using namespace std::chrono_literals;

/// The variants: with or without its disk, at once or after the others have taken over.
void revive(Cluster& cluster, int host, const Choices& choices) {
  if (choices.variant % 4 >= 2) cluster.await_progress();
  if (choices.variant % 2 == 1) cluster.lose_disk(host);
  cluster.start(host);
}

void strike_at(Cluster& cluster, int host, const std::string& point, const std::string& action) {
  cluster.arm(host, point, action);
  cluster.await_fault(host);
}

void kill_at_random(Cluster& cluster, Choices& choices) {
  const int host = choices.victims(cluster)[0];
  cluster.pause(choices.up_to(300ms));
  cluster.kill(host);
  revive(cluster, host, choices);
}

void kill_while_rebalancing(Cluster& cluster, Choices& choices) {
  const Hosts hosts = choices.victims(cluster);
  cluster.stop(hosts[0]);
  cluster.start(hosts[0]);
  cluster.pause(choices.up_to(1s));
  cluster.kill(hosts[1]);
  revive(cluster, hosts[1], choices);
}

void kill_while_restoring(Cluster& cluster, Choices& choices) {
  const int host = choices.victims(cluster)[0];
  cluster.stop(host);
  cluster.lose_disk(host);
  cluster.arm(host, "restoring", "kill");
  cluster.start(host);
  cluster.await_fault(host);
  revive(cluster, host, choices);
}

void kill_while_creating(Cluster& cluster, Choices& choices) {
  cluster.arm(1, "creating", "kill");
  cluster.start(1);
  cluster.await_fault(1);
  if (choices.variant % 2 == 1) cluster.lose_disk(1);
  cluster.start_all();
}

/// The variants wake it within its session, as it is evicted, once its shards run elsewhere, and
/// once they have moved on and back.
void freeze_at(const std::string& point, Cluster& cluster, Choices& choices) {
  const Hosts hosts = choices.victims(cluster);
  strike_at(cluster, hosts[0], point, "stop");
  switch (choices.variant % 4) {
    case 0:
      cluster.pause(choices.up_to(cluster.session_timeout() / 2));
      break;
    case 1:
      cluster.await_eviction();
      cluster.pause(choices.up_to(500ms));
      break;
    case 2:
      cluster.await_progress();
      break;
    default:
      cluster.start_all();
      cluster.await_progress();
      cluster.stop(hosts[1]);
      cluster.await_progress();
      cluster.start(hosts[1]);
      cluster.await_progress();
  }
  cluster.wake(hosts[0]);
}

/// A node that only the fence can stop: it holds its records back until the flush, and its
/// transaction outlasts the move of its shards.
void wake_with_live_transaction(Cluster& cluster, Choices& choices) {
  const int host = choices.victims(cluster)[0];
  cluster.stop(host);
  cluster.start(host, {{"kafka.producer.transaction.timeout.ms", "60000"},
                       {"kafka.producer.linger.ms", "5000"}});
  cluster.await_progress();
  strike_at(cluster, host, "before-flush", "stop");
  // A full batch leaves without a flush, and then holds up the successors until the node wakes.
  const uint64_t unsent = cluster.traffic().sent();
  cluster.holds_within(cluster.session_timeout() + 10s,
                       [&] { return cluster.traffic().answered() > unsent; });
  cluster.wake(host);
  cluster.await_progress();
  cluster.stop(host);
  cluster.start(host);
}

void rebalance_before_fence(Cluster& cluster, Choices& choices) {
  const Hosts hosts = choices.victims(cluster);
  strike_at(cluster, hosts[0], "before-fence", "stop");
  cluster.stop(hosts[1]);
  cluster.start(hosts[1]);
  cluster.pause(choices.up_to(1s));
  cluster.wake(hosts[0]);
}

void leave(Cluster& cluster, Choices& choices) {
  cluster.stop(choices.victims(cluster)[0]);
  cluster.await_progress();
  cluster.start_all();
}

void scale(Cluster& cluster, Choices& choices) {
  while (cluster.running().size() > 1) cluster.stop(choices.victims(cluster)[0]);
  cluster.await_progress();
  cluster.start_all();
  cluster.await_progress();
  cluster.stop(choices.victims(cluster)[0]);
}

void cut_nodes(Cluster& cluster, const Hosts& hosts) {
  cluster.note(fmt::format("cut the link between node{} and node{}", hosts[0], hosts[1]));
  Network::cut(hosts[0], hosts[1]);
}

void cut_both_ways(Cluster& cluster, Choices& choices) {
  cut_nodes(cluster, choices.victims(cluster));
  cluster.pause(500ms + choices.up_to(cluster.session_timeout()));
  cluster.heal();
}

/// The variants drop all packets in one direction, or only those of connections made that way.
void cut_one_way(Cluster& cluster, Choices& choices) {
  const Hosts hosts = choices.victims(cluster);
  cluster.note(fmt::format("block the way from node{} to node{}", hosts[0], hosts[1]));
  Network::block(hosts[0], hosts[1], choices.variant % 2 == 0 ? 0 : Cluster::actor_port);
  cluster.pause(500ms + choices.up_to(cluster.session_timeout()));
  cluster.heal();
}

/// The variants heal it after the others have taken over, or within its session.
void cut_from_brokers(Cluster& cluster, Choices& choices) {
  cluster.isolate(choices.victims(cluster)[0]);
  if (choices.variant % 2 == 0) {
    cluster.await_progress();
  } else {
    cluster.pause(choices.up_to(cluster.session_timeout()));
  }
  cluster.heal();
}

void restart_broker(Cluster& cluster, Choices& choices) {
  const Brokers& brokers = cluster.brokers();
  const int broker = 1 + static_cast<int>(choices.variant % brokers.count());
  cluster.note(fmt::format("kill broker {}", broker));
  brokers.kill(broker);
  if (brokers.count() > 1) cluster.await_output();
  brokers.start(broker);
  cluster.note(fmt::format("broker {} is back", broker));
}

void add_partition(Cluster& cluster, Choices& /*choices*/) {
  cluster.note("add an input partition");
  cluster.traffic().add_partition();
  // Long enough for it to get an event.
  cluster.pause(300ms);
}

void restore_after_compaction(Cluster& cluster, Choices& choices) {
  const bench::Settings usual = {{"cleanup.policy", "compact"},
                                 {"delete.retention.ms", "172800000"}};
  bench::Settings eager = usual;
  eager.insert({{"segment.ms", "500"}, {"min.cleanable.dirty.ratio", "0"}});

  cluster.note("compact the changelog");
  const bench::Offsets ends = cluster.admin().end_offsets(cluster.changelog());
  cluster.admin().configure_topic(cluster.changelog(), eager);
  cluster.await("the changelog is compacted",
                [&] { return cluster.brokers().have_compacted(cluster.changelog(), ends); });
  cluster.admin().configure_topic(cluster.changelog(), usual);

  for (const int host : choices.victims(cluster)) cluster.kill(host);
  for (int host = 1; host <= Cluster::hosts; ++host) cluster.lose_disk(host);
  cluster.start_all();
}

/// With the job stalled, `press` once fills the nodes' buffers; a second time must add little.
void require_flat_memory(Cluster& cluster, const std::function<void()>& press) {
  constexpr size_t allowance = 12 << 20;
  press();
  std::map<int, size_t> full;
  for (const int host : cluster.running()) full[host] = cluster.memory_of(host);
  press();
  for (const auto& [host, before] : full) {
    const size_t after = cluster.memory_of(host);
    const std::string change = fmt::format("the memory of {} went from {} to {} MiB in a stall",
                                           Network::name(host), before >> 20, after >> 20);
    cluster.note(change);
    if (after > before + allowance) throw std::runtime_error(change);
  }
}

/// Each of two nodes gets more of these than its window holds, and than it may grow by.
void send_backlog(Cluster& cluster) {
  constexpr uint64_t events = 200'000;
  const uint64_t goal = cluster.traffic().sent() + events;
  cluster.traffic().burst(events);
  cluster.await("the backlog is sent", [&] { return cluster.traffic().sent() >= goal; });
}

void stall_shards(Cluster& cluster, Choices& choices) {
  if (cluster.running().size() > 2) {
    cluster.stop(choices.victims(cluster)[0]);
    cluster.await_progress();
  }
  cut_nodes(cluster, cluster.running());
  require_flat_memory(cluster, [&] {
    send_backlog(cluster);
    cluster.pause(1s);
  });
  cluster.heal();
}

void stall_brokers(Cluster& cluster, Choices& /*choices*/) {
  send_backlog(cluster);
  cluster.note("freeze the brokers");
  cluster.brokers().signal_all("STOP");
  require_flat_memory(cluster, [&] { cluster.pause(cluster.session_timeout()); });
  cluster.note("wake the brokers");
  cluster.brokers().signal_all("CONT");
}

Fault fault_at(std::string kind, const std::string& point, const std::string& action) {
  return {std::move(kind), [=](Cluster& cluster, Choices& choices) {
            const int host = choices.victims(cluster)[0];
            strike_at(cluster, host, point, action);
            if (action == "kill") revive(cluster, host, choices);
          }};
}

}  // namespace

Hosts Choices::victims(const Cluster& cluster) {
  Hosts hosts = cluster.running();
  std::ranges::shuffle(hosts, random);
  return hosts;
}

Seconds Choices::up_to(Seconds most) {
  return most * std::uniform_real_distribution()(random);
}

std::vector<Fault> all_faults() {
  std::vector<Fault> faults = {
      {std::string(creation_fault), kill_while_creating},
      {"kill", kill_at_random},
      {"kill-rebalancing", kill_while_rebalancing},
      {"kill-restoring", kill_while_restoring},
      {"zombie", wake_with_live_transaction},
      {"rebalance-before-fence", rebalance_before_fence},
      {"leave", leave},
      {"scale", scale},
      {"cut-both-ways", cut_both_ways},
      {"cut-one-way", cut_one_way},
      {"cut-from-brokers", cut_from_brokers},
      {"restart-broker", restart_broker},
      {"add-partition", add_partition},
      {"compact", restore_after_compaction},
      {"stall-shards", stall_shards},
      {"stall-brokers", stall_brokers},
      fault_at("lose-reply", "after-commit", "lose-reply"),
  };
  for (const std::string point :
       {"before-flush", "before-fence", "before-commit", "after-commit"}) {
    faults.push_back(fault_at("kill-" + point, point, "kill"));
    faults.push_back({"freeze-" + point, std::bind_front(freeze_at, point)});
  }
  for (const std::string action : {"drop", "repeat", "reorder", "drop-ack"}) {
    faults.push_back(fault_at("slice-" + action, "slice", action));
  }
  return faults;
}

}  // namespace weir::chaos
