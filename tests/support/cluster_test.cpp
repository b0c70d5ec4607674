#include "tests/support/cluster_test.hpp"

#include <unistd.h>

#include "tests/support/wait.hpp"

namespace weir::testing {

using std::to_string;

ClusterTest::ClusterTest() {
  set("jobs.JOB.shards", "4");
  set("kafka.producer.transaction.timeout.ms", "3000");
}

std::string ClusterTest::address(int node) {
  // Process ids have 22 bits. The ports lie below those that the kernel hands out.
  const int id = getpid();
  return "127." + to_string(64 + (id >> 16)) + "." + to_string((id >> 8) & 0xff) + "." +
         to_string(id & 0xff) + ":" + to_string(17400 + node);
}

WeirProcess& ClusterTest::start(int node, const Strings& more) {
  Strings all = command_line("run", more);
  all.insert(all.end(), {"--set", "cluster.listen=" + address(node), "--state-dir",
                         directory_ / ("state-" + to_string(node))});
  nodes_.erase(node);
  return nodes_.try_emplace(node, all).first->second;
}

void ClusterTest::start_nodes(int count) {
  for (int node = 1; node <= count; ++node) start(node);
  run_until("all nodes are in the group", [&] { return broker_.is_stable(job_, count); });
  run_until("the job runs", [&] { return status().string("/state") == "running"; });
}

void ClusterTest::stop_nodes(int signal_number) {
  for (auto& [number, node] : nodes_) node.signal(signal_number);
  for (auto& [number, node] : nodes_) {
    EXPECT_TRUE(exited(node.wait(), signal_number == SIGKILL ? 128 + SIGKILL : 0));
  }
  nodes_.clear();
}

void ClusterTest::run_until(const std::string& what, const std::function<bool()>& condition) {
  wait_until(what, [&] {
    for (auto& [number, node] : nodes_) {
      if (!node.is_running()) {
        throw std::runtime_error("node " + to_string(number) + " exited before " + what);
      }
    }
    return condition();
  });
}

void ClusterTest::run_until_logged(int number, const std::string& text) {
  run_until("the log says " + text,
            [&] { return node(number).log().find(text) != std::string::npos; });
}

void ClusterTest::catch_up() {
  const int64_t end = broker_.written(in_);
  run_until("the input is committed", [&] { return broker_.consumed(job_, in_) >= end; });
}

void ClusterTest::spread(const Strings& values) {
  const int partitions = broker_.partition_count(in_);
  Records records;
  for (const std::string& value : values) {
    records.push_back({.value = value, .partition = static_cast<int>(records.size()) % partitions});
  }
  Broker::send(in_, records);
}

Exit ClusterTest::weir(const std::string& command, const Strings& more) const {
  return WeirProcess(command_line(command, more)).wait();
}

Json ClusterTest::status() const {
  const Exit exit = weir("status", {"--json"});
  if (exit.code != 0) throw std::runtime_error("weir status failed: " + exit.log);
  return Json(Json(exit.output).text("/jobs/" + job_));
}

}  // namespace weir::testing
