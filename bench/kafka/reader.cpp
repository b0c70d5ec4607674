#include "bench/kafka/reader.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace weir::bench {
namespace {

constexpr size_t batch_size = 1000;
constexpr int batch_wait_ms = 5;

Bytes to_bytes(const void* data, size_t size) {
  if (data == nullptr) return std::nullopt;
  return std::string(static_cast<const char*>(data), size);
}

}  // namespace

Reader::Reader(const std::string& brokers, std::string topic, Offsets ends, Offsets starts)
    : topic_(std::move(topic)),
      ends_(std::move(ends)),
      positions_(std::move(starts)),
      client_(make_client(RD_KAFKA_CONSUMER,
                          make_config(brokers, {{"group.id", "reader"},
                                                {"enable.auto.commit", "false"},
                                                {"enable.auto.offset.store", "false"},
                                                {"enable.partition.eof", "true"},
                                                {"isolation.level", "read_committed"},
                                                {"auto.offset.reset", "error"},
                                                {"check.crcs", "true"},
                                                {"fetch.wait.max.ms", "10"}}))),
      handle_(open_topic(client_, topic_)),
      queue_(rd_kafka_queue_get_consumer(client_.get())) {
  Offsets firsts = positions_;
  firsts.resize(ends_.size(), RD_KAFKA_OFFSET_BEGINNING);
  positions_.resize(ends_.size());
  check(rd_kafka_assign(client_.get(), make_partition_list(topic_, firsts).get()),
        "read " + topic_);
}

bool Reader::at_end() const {
  return std::ranges::equal(positions_, ends_, std::greater_equal());
}

std::span<const Reader::Message> Reader::read() {
  std::array<rd_kafka_message_t*, batch_size> fetched{};
  batch_.clear();
  const ssize_t count =
      rd_kafka_consume_batch_queue(queue_.get(), batch_wait_ms, fetched.data(), fetched.size());
  if (count < 0) check(rd_kafka_last_error(), "read " + topic_);
  for (auto* message : std::span(fetched.data(), count)) batch_.emplace_back(message);

  for (Message& message : batch_) {
    if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      // Only this event steps over a last transaction marker.
      positions_[message->partition] = message->offset;
      message.reset();
    } else {
      check(message->err, "read a record");
      positions_[message->partition] = message->offset + 1;
    }
  }
  std::erase(batch_, nullptr);

  const auto now = std::chrono::steady_clock::now();
  if (count > 0) last_progress_ = now;
  if (now - last_progress_ > std::chrono::milliseconds(request_timeout_ms)) {
    throw std::runtime_error("cannot reach the end of " + topic_ + ": is a transaction open?");
  }
  if (count == 0) wake_fetcher();
  return batch_;
}

/// Once its queue has been full, librdkafka 2.0 sleeps for up to a second unless it gets a request.
void Reader::wake_fetcher() {
  int64_t low = 0;
  int64_t high = 0;
  check(rd_kafka_query_watermark_offsets(client_.get(), topic_.c_str(), 0, &low, &high,
                                         request_timeout_ms),
        "find the end of " + topic_);
}

std::string_view value_of(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.payload), message.len};
}

Record to_record(const rd_kafka_message_t& message) {
  Record record{.value = to_bytes(message.payload, message.len),
                .key = to_bytes(message.key, message.key_len),
                .timestamp = rd_kafka_message_timestamp(&message, nullptr),
                .partition = message.partition,
                .offset = message.offset};
  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&message, &headers) != 0) return record;
  const char* name = nullptr;
  const void* value = nullptr;
  size_t size = 0;
  while (rd_kafka_header_get_all(headers, record.headers.size(), &name, &value, &size) == 0) {
    record.headers.emplace_back(name, to_bytes(value, size));
  }
  return record;
}

}  // namespace weir::bench
