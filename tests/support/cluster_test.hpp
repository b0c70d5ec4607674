#pragma once

#include "tests/support/job_test.hpp"

namespace weir::testing {

/// A job on the test broker, with four shards, run by nodes that are numbered from 1.
class ClusterTest : public KafkaJobTest {
 public:
  /// On a loopback address that follows from the process id, so no other test has it.
  static std::string address(int node);

 protected:
  ClusterTest();

  /// Starts a node with its own address and state directory, in place of an earlier one.
  WeirProcess& start(int node, const Strings& more = {});
  /// Starts nodes 1 to `count`, and waits until all are at work.
  void start_nodes(int count);
  /// Ends every node with this signal, and expects the exit code that goes with it.
  void stop_nodes(int signal_number = SIGTERM);
  WeirProcess& node(int number) { return nodes_.at(number); }

  /// Like wait_until, but throws at once if a node exits.
  void run_until(const std::string& what, const std::function<bool()>& condition);
  void run_until_logged(int number, const std::string& text);
  /// Waits until the nodes have committed all that is in JOB-in.
  void catch_up();
  /// Sends values to each of JOB-in's partitions in turn.
  void spread(const Strings& values);

  /// Runs another command on the job's config.
  Exit weir(const std::string& command, const Strings& more = {}) const;
  /// The job's part of `weir status --json`.
  Json status() const;

 private:
  std::map<int, WeirProcess> nodes_;
};

}  // namespace weir::testing
