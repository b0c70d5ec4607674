#include "actors/kafka/client.hpp"

#include <syslog.h>

#include <array>
#include <cstring>
#include <span>

#include "actors/log.hpp"

namespace weir::kafka {
namespace {

using Conf = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using ErrorText = std::array<char, 512>;

std::optional<std::string> set(const Conf& conf, const std::string& name,
                               const std::string& value) {
  ErrorText error{};
  const auto result =
      rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), error.data(), error.size());
  if (result == RD_KAFKA_CONF_OK) return std::nullopt;
  return error.data();
}

Remedy remedy_for(rd_kafka_resp_err_t code) {
  switch (code) {
    case RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION:
    case RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID:
      return Remedy::await_term;
    // Sinks check for these, so a topic's settings have changed, and a new run reads them again.
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_INVALID_RECORD:
    case RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP:
    // Damage on the way may pass; damage in the log stays.
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
      return Remedy::restart_few_times;
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL:
    case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_INVALID_TRANSACTION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_INVALID_REPLICATION_FACTOR:
    case RD_KAFKA_RESP_ERR_INVALID_CONFIG:
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
      return Remedy::halt;
    default:
      return Remedy::restart_run;
  }
}

}  // namespace

PartitionList to_list(const GroupOffsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [input, committed] : offsets) {
    auto* entry =
        rd_kafka_topic_partition_list_add(list.get(), input.topic.c_str(), input.partition);
    entry->offset = committed.offset;
    entry->metadata = strdup(committed.metadata.c_str());  // The list frees it.
    entry->metadata_size = committed.metadata.size();
  }
  return list;
}

PartitionList to_list(const std::vector<Input>& inputs, int64_t offset) {
  GroupOffsets offsets;
  for (const Input& input : inputs) offsets[input].offset = offset;
  return to_list(offsets);
}

GroupOffsets from_list(const rd_kafka_topic_partition_list_t& list) {
  GroupOffsets offsets;
  for (const auto& entry : std::span(list.elems, static_cast<size_t>(list.cnt))) {
    GroupOffset& found = offsets[{entry.topic, entry.partition}];
    found.offset = entry.offset;
    if (entry.metadata_size > 0) {
      found.metadata.assign(static_cast<const char*>(entry.metadata), entry.metadata_size);
    }
  }
  return offsets;
}

std::optional<std::string> check_property(const std::string& name, const std::string& value) {
  return set(Conf(rd_kafka_conf_new()), name, value);
}

Client::Client(rd_kafka_type_t type, std::string job, const Properties& properties, void* owner,
               const std::function<void(rd_kafka_conf_t*)>& install)
    : job_(std::move(job)), owner_(owner) {
  Conf conf(rd_kafka_conf_new());
  for (const auto& [name, value] : properties) {
    if (const auto error = set(conf, name, value))
      throw Failure(Remedy::refuse, "kafka: {}", *error);
  }
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), log);
  if (install) install(conf.get());

  ErrorText error{};
  handle_.reset(rd_kafka_new(type, conf.get(), error.data(), error.size()));
  if (!handle_) throw Failure(Remedy::refuse, "kafka: {}", error.data());
  static_cast<void>(conf.release());  // The handle owns it now.
}

Metadata Client::metadata(rd_kafka_topic_t* topic) const {
  const rd_kafka_metadata_t* found = nullptr;
  check(rd_kafka_metadata(get(), topic == nullptr ? 1 : 0, topic, &found, request_timeout_ms),
        "reach Kafka");
  return Metadata(found);
}

TopicHandle Client::open_topic(const std::string& name) const {
  TopicHandle topic(rd_kafka_topic_new(get(), name.c_str(), nullptr));
  if (!topic) throw failure(rd_kafka_last_error(), "open topic " + name);
  metadata(topic.get());
  return topic;
}

void Client::log(const rd_kafka_t* handle, int level, const char* facility, const char* text) {
  auto& client = *static_cast<Client*>(rd_kafka_opaque(handle));
  const std::string_view kind = facility;
  if (kind == "FAIL") {
    const std::scoped_lock lock(client.mutex_);
    client.last_connection_error_ = text;
  }
  // `kafka.properties` go to clients of both kinds, and ERROR repeats what FAIL said.
  const bool is_noise = kind == "CONFWARN" || kind == "ERROR" || level > LOG_WARNING;
  write_log(is_noise ? LogLevel::debug : LogLevel::warning, client.job_, text);
}

void Client::check_each(const rd_kafka_topic_partition_list_t& list, std::string_view doing) const {
  for (const auto& entry : std::span(list.elems, static_cast<size_t>(list.cnt))) {
    if (entry.err)
      throw failure(entry.err, fmt::format("{} of {}/{}", doing, entry.topic, entry.partition));
  }
}

Failure Client::failure(rd_kafka_resp_err_t code, std::string_view doing,
                        const char* detail) const {
  const std::scoped_lock lock(mutex_);
  const bool unreachable =
      code == RD_KAFKA_RESP_ERR__TRANSPORT || code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
  if (unreachable && !last_connection_error_.empty()) detail = last_connection_error_.c_str();
  return {remedy_for(code), "cannot {}: {}", doing, detail ? detail : rd_kafka_err2str(code)};
}

}  // namespace weir::kafka
