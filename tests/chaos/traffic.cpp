#include "tests/chaos/traffic.hpp"

#include <algorithm>
#include <deque>
#include <thread>

#include "bench/kafka/producer.hpp"
#include "bench/kafka/reader.hpp"

namespace weir::chaos {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int output_partitions = 2;
constexpr int poll_ms = 20;

}  // namespace

Traffic::Traffic(std::string brokers, Workload& workload, Findings& findings)
    : brokers_(std::move(brokers)),
      workload_(workload),
      findings_(findings),
      job_(workload.job()),
      admin_(brokers_) {
  for (const std::string& topic : job_.inputs) admin_.create_topic(topic, input_partitions_);
  for (const std::string& topic : job_.outputs) {
    admin_.create_topic(topic, output_partitions);
    positions_[topic].resize(output_partitions);
  }
  sender_ = std::async(std::launch::async, &Traffic::send, this);
  follower_ = std::async(std::launch::async, &Traffic::follow, this);
}

Traffic::~Traffic() {
  sending_ = false;
  following_ = false;
}

void Traffic::check() {
  for (std::future<void>* thread : {&sender_, &follower_}) {
    if (thread->valid() && thread->wait_for(0s) == std::future_status::ready) thread->get();
  }
}

void Traffic::add_partition() {
  for (const std::string& topic : job_.inputs) admin_.grow_topic(topic, input_partitions_ + 1);
  ++input_partitions_;
}

void Traffic::stop_sending() {
  sending_ = false;
  sender_.get();
}

void Traffic::conclude() {
  following_ = false;
  follower_.get();
  for (const auto& [topic, positions] : positions_) {
    bench::Reader reader(brokers_, topic, admin_.end_offsets(topic), positions);
    while (!reader.at_end()) {
      for (const auto& message : reader.read()) {
        workload_.observe(topic, bench::to_record(*message), findings_);
      }
    }
  }
  workload_.conclude(sent_, findings_);
}

void Traffic::send() {
  double due = 0;
  auto last_turn = Clock::now();
  while (sending_) {
    // Only a new producer is sure to know of a new partition.
    const int partitions = input_partitions_;
    std::deque<bench::Producer> producers;
    for (const std::string& topic : job_.inputs) producers.emplace_back(brokers_, topic);

    while (sending_ && partitions == input_partitions_) {
      std::this_thread::sleep_for(10ms);
      const auto now = Clock::now();
      const std::chrono::duration<double> elapsed = now - std::exchange(last_turn, now);
      due += rate_ * elapsed.count() + static_cast<double>(burst_.exchange(0));
      for (; sending_ && static_cast<double>(sent_) < due; ++sent_) {
        const Workload::Event event = workload_.event(sent_, partitions);
        producers[event.input].send(event.record);
      }
      for (bench::Producer& producer : producers) producer.poll();
    }
    for (bench::Producer& producer : producers) producer.flush();
  }
}

// A Reader would give up when a broker goes away.
void Traffic::follow() {
  const bench::Client client = bench::make_client(
      RD_KAFKA_CONSUMER, bench::make_config(brokers_, {{"group.id", "follower"},
                                                       {"enable.auto.commit", "false"},
                                                       {"isolation.level", "read_committed"},
                                                       {"auto.offset.reset", "error"},
                                                       {"fetch.error.backoff.ms", "50"},
                                                       {"fetch.wait.max.ms", "50"}}));
  for (const auto& [topic, positions] : positions_) {
    const auto partitions = bench::make_partition_list(topic, positions);
    bench::check(rd_kafka_incremental_assign(client.get(), partitions.get()), "follow " + topic);
  }
  while (following_) {
    const bench::Reader::Message message(rd_kafka_consumer_poll(client.get(), poll_ms));
    if (!message) continue;
    if (message->err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) bench::check(message->err, "follow");
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) continue;
    const std::string topic = rd_kafka_topic_name(message->rkt);
    workload_.observe(topic, bench::to_record(*message), findings_);
    positions_[topic][message->partition] = message->offset + 1;
    answered_ = workload_.answered();
  }
}

}  // namespace weir::chaos
