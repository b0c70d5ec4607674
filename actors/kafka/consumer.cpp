#include "actors/kafka/consumer.hpp"

#include <span>

#include "messages/headers.hpp"
#include "messages/prefetch.hpp"

namespace weir::kafka {
namespace {

std::string_view bytes(const void* data, size_t size) {
  return {static_cast<const char*>(data), size};
}

/// Another core wrote these, and each miss would otherwise wait for the one before.
void prefetch_message(const rd_kafka_message_t& message) {
  prefetch(message.payload, std::min<size_t>(message.len, 256));
  prefetch(&message, 3 * sizeof message);  // librdkafka's own fields follow.
}

constexpr const char* queue_backoff = "fetch.queue.backoff.ms";

/// A fetcher that finds the queue full sleeps for a second. From librdkafka 2.2 on, nothing but
/// this setting shortens that; before, a request wakes it.
bool has_queue_backoff() {
  static const bool has = !check_property(queue_backoff, "1");
  return has;
}

Properties with_short_backoff(Properties properties) {
  if (has_queue_backoff()) properties.emplace(queue_backoff, "2");
  return properties;
}

}  // namespace

Consumer::Consumer(std::string job, const Properties& properties, const Positions& from)
    : client_(RD_KAFKA_CONSUMER, std::move(job), with_short_backoff(properties)),
      queue_(rd_kafka_queue_new(client_.get())),
      queue_bytes_(std::stoul(properties.at("queued.max.messages.kbytes")) * 1000),
      queue_records_(std::stoul(properties.at("queued.min.messages"))) {
  for (const auto& [input, position] : from) {
    TopicHandle& topic = topics_[input.topic];
    if (!topic) topic = client_.open_topic(input.topic);
  }
  // No exception may follow the first start, since only the destructor stops them.
  for (const auto& [input, position] : from) {
    rd_kafka_topic_t* topic = topics_[input.topic].get();
    rd_kafka_consume_start_queue(topic, input.partition, position.offset, queue_.get());
    indexes_[{topic, input.partition}] = inputs_.size();
    inputs_.push_back(input);
  }
}

Consumer::~Consumer() {
  release();
  for (const Input& input : inputs_)
    rd_kafka_consume_stop(topics_[input.topic].get(), input.partition);
}

const Consumer::Message* Consumer::next(int timeout_ms) {
  if (taken_count_ == fetched_count_ && !refill(timeout_ms)) return nullptr;
  constexpr size_t ahead = 4;
  if (taken_count_ + ahead < fetched_count_) prefetch_message(*fetched_[taken_count_ + ahead]);
  take(*fetched_[taken_count_++]);
  return &message_;
}

bool Consumer::refill(int timeout_ms) {
  release();
  auto count = rd_kafka_consume_batch_queue(queue_.get(), 0, fetched_.data(), fetched_.size());
  if (count <= 0) {
    wake_fetchers();
    rd_kafka_poll(client_.get(), 0);  // Connection errors pile up unless they are served.
    // Asking for one returns as soon as there is one.
    count = rd_kafka_consume_batch_queue(queue_.get(), timeout_ms, fetched_.data(), 1);
  }
  fetched_count_ = count > 0 ? static_cast<size_t>(count) : 0;
  return count > 0;
}

void Consumer::wake_fetchers() {
  const bool may_have_filled =
      bytes_since_empty_ >= queue_bytes_ || records_since_empty_ >= queue_records_;
  bytes_since_empty_ = records_since_empty_ = 0;
  if (!may_have_filled || has_queue_backoff()) return;
  for (const auto& [broker, index] : input_on_broker_) {
    int64_t unused = 0;
    rd_kafka_query_watermark_offsets(client_.get(), inputs_[index].topic.c_str(),
                                     inputs_[index].partition, &unused, &unused,
                                     request_timeout_ms);
  }
}

void Consumer::take(const rd_kafka_message_t& message) {
  if (const std::pair<const rd_kafka_topic_t*, int32_t> partition{message.rkt, message.partition};
      partition != last_partition_) {
    const auto found = indexes_.find(partition);
    if (found == indexes_.end()) {
      throw client_.failure(message.err, "read", rd_kafka_message_errstr(&message));
    }
    last_partition_ = partition;
    message_.input = found->second;
    if (!message.err) input_on_broker_[rd_kafka_message_broker_id(&message)] = found->second;
  }
  message_.is_end = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
  message_.record.offset = message.offset;
  if (message_.is_end) return;

  const Input& input = inputs_[message_.input];
  if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) throw OutOfRange(input);
  if (message.err) {
    throw client_.failure(message.err, fmt::format("read {}/{}", input.topic, input.partition),
                          rd_kafka_message_errstr(&message));
  }

  headers_.clear();
  if (rd_kafka_headers_t* headers = nullptr; !rd_kafka_message_headers(&message, &headers)) {
    const char* name = nullptr;
    const void* value = nullptr;
    size_t size = 0;
    for (size_t index = 0; !rd_kafka_header_get_all(headers, index, &name, &value, &size);
         ++index) {
      append_header(headers_, name, bytes(value, size));
    }
  }
  message_.record.timestamp = rd_kafka_message_timestamp(&message, nullptr);
  message_.record.key = bytes(message.key, message.key_len);
  message_.record.value = bytes(message.payload, message.len);
  message_.record.headers = headers_;
  bytes_since_empty_ += message.len;
  ++records_since_empty_;
}

void Consumer::release() {
  for (auto* message : std::span(fetched_).first(fetched_count_)) rd_kafka_message_destroy(message);
  fetched_count_ = taken_count_ = 0;
}

}  // namespace weir::kafka
