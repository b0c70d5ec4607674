#include "bench/observers.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <iostream>
#include <numeric>
#include <thread>

#include "bench/kafka/admin.hpp"
#include "bench/kafka/producer.hpp"
#include "bench/kafka/reader.hpp"

namespace weir::bench {
namespace {

using std::chrono::milliseconds;

int64_t now_ms() {
  return duration_cast<milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// Each record is stamped with the time at which it was due, so a late sender hides nothing.
void send_paced(Producer& producer, int partitions, const Clicks& clicks, uint64_t rate,
                int64_t began) {
  for (uint64_t index = 0; index < clicks.count; ++index) {
    const int64_t due = began + static_cast<int64_t>(index * 1000 / rate);
    if (const int64_t early = due - now_ms(); early > 0) {
      producer.poll();
      std::this_thread::sleep_for(milliseconds(early));
    }
    producer.send(clicks.text(index), static_cast<int32_t>(index % partitions), due);
  }
  producer.flush();
}

}  // namespace

void print_digest(const std::string& brokers, const std::vector<std::string>& topics) {
  Admin admin(brokers);
  const std::hash<std::string_view> hash;
  uint64_t records = 0;
  uint64_t digest = 0;
  for (const std::string& topic : topics) {
    const uint64_t factor = hash(topic) | 1;
    for (Reader reader(brokers, topic, admin.end_offsets(topic)); !reader.at_end();) {
      for (const auto& message : reader.read()) {
        digest += factor * hash(value_of(*message));
        ++records;
      }
    }
  }
  std::cout << records << ' ' << std::hex << digest << '\n';
}

void watch_topics(const std::string& brokers, const std::vector<std::string>& topics) {
  for (Admin admin(brokers);; std::this_thread::sleep_for(milliseconds(50))) {
    int64_t total = 0;
    for (const std::string& topic : topics) {
      const Offsets ends = admin.end_offsets(topic);
      total = std::reduce(ends.begin(), ends.end(), total);
    }
    std::cout << total << '\n' << std::flush;
  }
}

void print_latency(const std::string& brokers, const Clicks& clicks, uint64_t rate,
                   const std::string& input, const std::vector<std::string>& outputs) {
  Admin admin(brokers);
  Producer producer(brokers, input, "", {{"linger.ms", "5"}});
  std::atomic<int64_t> awaited = static_cast<int64_t>(clicks.expected_outputs());
  const int64_t began = now_ms() + 1000;
  const int64_t warm = began + static_cast<int64_t>(clicks.count * 1000 / rate / 2);

  const auto follow = [&](const std::string& topic, const Offsets& ends) {
    std::vector<int64_t> delays;
    for (Reader reader(brokers, topic, ends, ends); awaited > 0;) {
      const auto messages = reader.read();
      const int64_t now = now_ms();
      for (const auto& message : messages) {
        const int64_t due = rd_kafka_message_timestamp(message.get(), nullptr);
        if (due >= warm) delays.push_back(now - due);
      }
      awaited -= std::ssize(messages);
    }
    return delays;
  };
  std::vector<std::future<std::vector<int64_t>>> readers(outputs.size());
  std::ranges::transform(outputs, readers.begin(), [&](const std::string& topic) {
    return std::async(std::launch::async, follow, topic, admin.end_offsets(topic));
  });
  send_paced(producer, admin.partition_count(input), clicks, rate, began);

  std::vector<int64_t> delays;
  for (auto& reader : readers) std::ranges::copy(reader.get(), std::back_inserter(delays));
  std::ranges::sort(delays);
  std::cout << delays.at(delays.size() / 2) << ' ' << delays.at(delays.size() * 99 / 100) << '\n';
}

}  // namespace weir::bench
