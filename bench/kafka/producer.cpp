#include "bench/kafka/producer.hpp"

namespace weir::bench {
namespace {

/// librdkafka only reads these bytes, but its macros ask for them as mutable.
void* data_of(std::string_view bytes) {
  return const_cast<char*>(bytes.data());
}

void* data_or_null(const Bytes& bytes) {
  return bytes ? data_of(*bytes) : nullptr;
}

size_t size_of(const Bytes& bytes) {
  return bytes ? bytes->size() : 0;
}

void on_delivery(rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* error) {
  if (message->err != 0) *static_cast<rd_kafka_resp_err_t*>(error) = message->err;
}

}  // namespace

Producer::Producer(const std::string& brokers, const std::string& topic,
                   const std::string& transactional_id, const Settings& overrides)
    : client_(connect(brokers, transactional_id, overrides)), topic_(open_topic(client_, topic)) {
  if (!transactional_id.empty()) {
    check(rd_kafka_init_transactions(client_.get(), request_timeout_ms), "start transactions");
  }
}

Client Producer::connect(const std::string& brokers, const std::string& transactional_id,
                         Settings settings) {
  settings.insert({{"enable.idempotence", "true"},
                   {"linger.ms", "20"},
                   {"message.max.bytes", "10000000"},
                   {"retry.backoff.ms", "10"}});
  if (!transactional_id.empty()) settings["transactional.id"] = transactional_id;
  Config config = make_config(brokers, settings);
  rd_kafka_conf_set_opaque(config.get(), &delivery_error_);
  rd_kafka_conf_set_dr_msg_cb(config.get(), on_delivery);
  return make_client(RD_KAFKA_PRODUCER, std::move(config));
}

template <class Produce>
void Producer::enqueue(Produce produce) {
  rd_kafka_resp_err_t error = produce();
  while (error == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
    rd_kafka_poll(client_.get(), 10);
    error = produce();
  }
  check(error, "send a record");
}

void Producer::send(const Record& record) {
  Owned<rd_kafka_headers_t, rd_kafka_headers_destroy> headers(rd_kafka_headers_new(0));
  for (const auto& [name, value] : record.headers) {
    rd_kafka_header_add(headers.get(), name.c_str(), -1, data_or_null(value),
                        static_cast<ssize_t>(size_of(value)));
  }
  enqueue([&] {
    return rd_kafka_producev(
        client_.get(), RD_KAFKA_V_RKT(topic_.get()), RD_KAFKA_V_PARTITION(record.partition),
        RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_TIMESTAMP(record.timestamp),
        RD_KAFKA_V_KEY(data_or_null(record.key), size_of(record.key)),
        RD_KAFKA_V_VALUE(data_or_null(record.value), size_of(record.value)),
        RD_KAFKA_V_HEADERS(headers.get()), RD_KAFKA_V_END);
  });
  [[maybe_unused]] const auto* owned_by_message = headers.release();
}

void Producer::send(std::string_view value, int32_t partition, int64_t timestamp) {
  enqueue([&] {
    return rd_kafka_producev(
        client_.get(), RD_KAFKA_V_RKT(topic_.get()), RD_KAFKA_V_PARTITION(partition),
        RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_TIMESTAMP(timestamp),
        RD_KAFKA_V_VALUE(data_of(value), value.size()), RD_KAFKA_V_END);
  });
}

void Producer::flush() {
  check(rd_kafka_flush(client_.get(), request_timeout_ms), "flush");
  check(delivery_error_, "deliver a record");
}

void Producer::poll() {
  rd_kafka_poll(client_.get(), 0);
}

void Producer::begin() {
  check(rd_kafka_begin_transaction(client_.get()), "begin a transaction");
}

void Producer::add_offsets(const std::string& group, const std::string& topic,
                           const Offsets& offsets) {
  const Owned<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy>
      metadata(rd_kafka_consumer_group_metadata_new(group.c_str()));
  check(
      rd_kafka_send_offsets_to_transaction(client_.get(), make_partition_list(topic, offsets).get(),
                                           metadata.get(), request_timeout_ms),
      "add offsets to a transaction");
}

void Producer::commit() {
  check(rd_kafka_commit_transaction(client_.get(), request_timeout_ms), "commit");
}

void Producer::abort() {
  flush();
  check(rd_kafka_abort_transaction(client_.get(), request_timeout_ms), "abort");
}

}  // namespace weir::bench
