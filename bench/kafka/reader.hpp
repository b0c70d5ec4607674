#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/kafka/client.hpp"
#include "bench/kafka/record.hpp"

namespace weir::bench {

/// Reads a topic's committed records up to at least the given ends.
/// It waits for transactions that are open before those.
class Reader {
 public:
  using Message = Owned<rd_kafka_message_t, rd_kafka_message_destroy>;

  /// `ends` are the topic's Admin::end_offsets. With no `starts`, it reads from the beginning.
  Reader(const std::string& brokers, std::string topic, Offsets ends, Offsets starts = {});

  bool at_end() const;
  /// The next records, perhaps none. They last until the next call.
  std::span<const Message> read();
  /// The first unread offset of each partition.
  const Offsets& positions() const { return positions_; }

 private:
  void wake_fetcher();

  std::string topic_;
  Offsets ends_;
  Offsets positions_;
  std::chrono::steady_clock::time_point last_progress_ = std::chrono::steady_clock::now();
  Client client_;
  Topic handle_;
  Queue queue_;
  std::vector<Message> batch_;
};

std::string_view value_of(const rd_kafka_message_t& message);
Record to_record(const rd_kafka_message_t& message);

}  // namespace weir::bench
