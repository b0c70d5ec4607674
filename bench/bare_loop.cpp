#include "bench/bare_loop.hpp"

#include <chrono>

#include "bench/kafka/admin.hpp"
#include "bench/kafka/producer.hpp"
#include "bench/kafka/reader.hpp"

namespace weir::bench {

void run_bare_loop(const std::string& brokers, const std::string& input,
                   const std::string& output) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds commit_interval(100);
  const std::string group = "bare-loop";

  Admin admin(brokers);
  Producer producer(brokers, output, group);
  Reader reader(brokers, input, admin.end_offsets(input));
  const int partitions = admin.partition_count(output);

  int partition = 0;
  while (!reader.at_end()) {
    producer.begin();
    const auto commit_time = Clock::now() + commit_interval;
    while (!reader.at_end() && Clock::now() < commit_time) {
      // Records have no key, so a whole batch can share a partition.
      partition = (partition + 1) % partitions;
      for (const auto& message : reader.read()) {
        producer.send(value_of(*message), partition,
                      rd_kafka_message_timestamp(message.get(), nullptr));
      }
      producer.poll();
    }
    producer.add_offsets(group, input, reader.positions());
    producer.commit();
  }
}

}  // namespace weir::bench
