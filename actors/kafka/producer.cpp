#include "actors/kafka/producer.hpp"

#include "messages/headers.hpp"

namespace weir::kafka {
namespace {

constexpr int flush_ms = 1;
constexpr int stall_ms = 5;
/// A transaction that is about to end well is worth half a second.
constexpr int stalls_until_cancellable = 500 / (flush_ms + stall_ms);
constexpr int abort_timeout_ms = 1'000;
constexpr size_t records_between_polls = 4096;

using Error = Owned<rd_kafka_error_t, rd_kafka_error_destroy>;
using Headers = Owned<rd_kafka_headers_t, rd_kafka_headers_destroy>;

Headers unpack(std::string_view packed) {
  if (packed.empty()) return nullptr;
  Headers headers(rd_kafka_headers_new(4));
  for_each_header(packed, [&](std::string_view name, std::string_view value) {
    rd_kafka_header_add(headers.get(), name.data(), std::ssize(name), value.data(),
                        std::ssize(value));
  });
  return headers;
}

}  // namespace

Producer::Producer(std::string job, const Properties& properties, const Cancellation& cancellation)
    : cancellation_(cancellation),
      client_(RD_KAFKA_PRODUCER, std::move(job), properties, this,
              [](rd_kafka_conf_t* conf) { rd_kafka_conf_set_dr_msg_cb(conf, delivered); }) {}

Producer::~Producer() {
  // An open transaction would hold up every reader until it timed out.
  if (in_transaction_) Error(rd_kafka_abort_transaction(client_.get(), abort_timeout_ms)).reset();
}

template <class Call>
void Producer::call_until_decided(std::string_view doing, Call call) {
  while (const Error error{call()}) {
    if (!rd_kafka_error_is_retriable(error.get())) {
      throw client_.failure(rd_kafka_error_code(error.get()), doing,
                            rd_kafka_error_string(error.get()));
    }
    cancellation_.throw_if_requested();
  }
}

void Producer::initialise() {
  call_until_decided("start transactions", [this] {
    return rd_kafka_init_transactions(client_.get(), request_timeout_ms);
  });
}

rd_kafka_topic_t* Producer::topic(const std::string& name) {
  TopicHandle& topic = topics_[name];
  if (!topic) topic = client_.open_topic(name);
  return topic.get();
}

void Producer::begin() {
  call_until_decided("begin a transaction",
                     [this] { return rd_kafka_begin_transaction(client_.get()); });
  in_transaction_ = true;
  last_offsets_.clear();
}

void Producer::send(rd_kafka_topic_t* topic, int32_t partition, const Output& output) {
  Headers headers = unpack(output.headers);
  while (const auto code = rd_kafka_producev(
             client_.get(), RD_KAFKA_VTYPE_RKT, topic, RD_KAFKA_VTYPE_PARTITION, partition,
             RD_KAFKA_VTYPE_VALUE, output.value.data(), output.value.size(), RD_KAFKA_VTYPE_KEY,
             output.key.data(), output.key.size(), RD_KAFKA_VTYPE_TIMESTAMP, output.timestamp,
             RD_KAFKA_VTYPE_HEADERS, headers.get(), RD_KAFKA_VTYPE_END)) {
    if (code == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      hurry_deliveries();
    } else if (code == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION && partition != by_key &&
               topic != watched_) {
      partition = by_key;  // The partition is newer than this client's metadata.
    } else {
      serve_deliveries(0);  // A failed delivery is the likelier cause, and says more.
      throw gravest(client_.failure(code, fmt::format("write to {}", rd_kafka_topic_name(topic))));
    }
  }
  static_cast<void>(headers.release());  // The message owns them now.
  if (++sent_ % records_between_polls == 0) rd_kafka_poll(client_.get(), 0);
}

void Producer::delivered(rd_kafka_t* /*handle*/, const rd_kafka_message_t* message, void* opaque) {
  auto& self = Client::owner_of<Producer>(opaque);
  if (message->err && !self.undelivered_) {
    self.undelivered_ = self.client_.failure(
        message->err, fmt::format("write to {}", rd_kafka_topic_name(message->rkt)));
  }
  if (message->rkt == self.watched_) self.last_offsets_[message->partition] = message->offset;
}

/// When a transaction fails as a whole, its records are only purged. Any call for transactions then
/// gives the cause, and this one changes nothing.
Failure Producer::gravest(const Failure& symptom) const {
  const Error error(rd_kafka_begin_transaction(client_.get()));
  if (!error) return symptom;
  const Failure cause = client_.failure(rd_kafka_error_code(error.get()), "write",
                                        rd_kafka_error_string(error.get()));
  return cause.remedy() == Remedy::halt && symptom.remedy() != Remedy::halt ? cause : symptom;
}

void Producer::serve_deliveries(int timeout_ms) {
  rd_kafka_poll(client_.get(), timeout_ms);
  if (undelivered_) throw gravest(*undelivered_);
}

/// All through a flush, librdkafka spins if a partition's next batch waits for the answer to its
/// last. So a flush lasts only as long as answers keep coming.
void Producer::hurry_deliveries() {
  const int before = rd_kafka_outq_len(client_.get());
  rd_kafka_flush(client_.get(), flush_ms);
  const bool is_stalled = before > 0 && rd_kafka_outq_len(client_.get()) >= before;
  serve_deliveries(is_stalled ? stall_ms : 0);
  if (!is_stalled) {
    stalls_ = 0;
  } else if (++stalls_ > stalls_until_cancellable) {
    cancellation_.throw_if_requested();
  }
}

std::map<int32_t, int64_t> Producer::flush() {
  do {
    hurry_deliveries();
  } while (rd_kafka_outq_len(client_.get()) > 0);
  return last_offsets_;
}

void Producer::send_offsets(const GroupOffsets& offsets, const Token& token) {
  const PartitionList list = to_list(offsets);
  call_until_decided("confirm ownership", [&] {
    return rd_kafka_send_offsets_to_transaction(client_.get(), list.get(), token.get(),
                                                request_timeout_ms);
  });
}

void Producer::commit() {
  call_until_decided(
      "commit", [this] { return rd_kafka_commit_transaction(client_.get(), request_timeout_ms); });
  in_transaction_ = false;
}

}  // namespace weir::kafka
