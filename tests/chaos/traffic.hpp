#pragma once

#include <atomic>
#include <future>
#include <string>

#include "bench/kafka/admin.hpp"
#include "tests/chaos/workload.hpp"

namespace weir::chaos {

/// Creates a workload's topics. Then one thread sends its events at a steady rate, and another
/// hands it every output as soon as a read_committed reader can see that.
class Traffic {
 public:
  Traffic(std::string brokers, Workload& workload, Findings& findings);
  ~Traffic();

  uint64_t sent() const { return sent_; }
  /// The first event whose output is still due.
  uint64_t answered() const { return answered_; }
  /// Rethrows the failure of either thread.
  void check();

  void set_rate(double events_per_second) { rate_ = events_per_second; }
  /// Sends this many more events, as fast as it can.
  void burst(uint64_t events) { burst_ += events; }
  /// Adds one to every input, and starts to use it.
  void add_partition();

  void stop_sending();
  /// Reads the outputs to their present ends, and has the workload make its last checks.
  void conclude();

 private:
  void send();
  void follow();

  const std::string brokers_;
  Workload& workload_;
  Findings& findings_;
  const Workload::Job job_;
  bench::Admin admin_;

  std::atomic<int> input_partitions_ = 6;
  std::atomic<double> rate_ = 1000;
  std::atomic<uint64_t> burst_ = 0;
  std::atomic<uint64_t> sent_ = 0;
  std::atomic<uint64_t> answered_ = 0;
  std::atomic<bool> sending_ = true;
  std::atomic<bool> following_ = true;
  /// For each output topic, the first unread offsets. They belong to the following thread.
  std::map<std::string, bench::Offsets> positions_;

  std::future<void> sender_;
  std::future<void> follower_;
};

}  // namespace weir::chaos
