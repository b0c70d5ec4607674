#include "bench/kafka/client.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

namespace weir::bench {

void check(rd_kafka_resp_err_t error, std::string_view action) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw std::runtime_error(fmt::format("cannot {}: {}", action, rd_kafka_err2str(error)));
}

void check(rd_kafka_error_t* error, std::string_view action) {
  if (error == nullptr) return;
  const Owned<rd_kafka_error_t, rd_kafka_error_destroy> owned(error);
  throw std::runtime_error(fmt::format("cannot {}: {}", action, rd_kafka_error_string(error)));
}

Config make_config(const std::string& brokers, const Settings& settings) {
  Settings all = settings;
  all.insert({{"bootstrap.servers", brokers},
              {"allow.auto.create.topics", "false"},
              {"reconnect.backoff.max.ms", "500"},
              {"socket.nagle.disable", "true"},
              {"log_level", "3"}});
  Config config(rd_kafka_conf_new());
  std::array<char, 512> message{};
  for (const auto& [name, value] : all) {
    if (rd_kafka_conf_set(config.get(), name.c_str(), value.c_str(), message.data(),
                          message.size()) != RD_KAFKA_CONF_OK) {
      throw std::runtime_error(message.data());
    }
  }
  return config;
}

Client make_client(rd_kafka_type_t type, Config config) {
  std::array<char, 512> message{};
  Client client(rd_kafka_new(type, config.get(), message.data(), message.size()));
  if (!client) throw std::runtime_error(message.data());
  [[maybe_unused]] const auto* owned_by_client = config.release();
  return client;
}

Topic open_topic(const Client& client, const std::string& name) {
  Topic topic(rd_kafka_topic_new(client.get(), name.c_str(), nullptr));
  if (!topic) check(rd_kafka_last_error(), "open " + name);
  const rd_kafka_metadata_t* metadata = nullptr;
  check(rd_kafka_metadata(client.get(), 0, topic.get(), &metadata, request_timeout_ms),
        "look up " + name);
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> owned(metadata);
  check(metadata->topics[0].err, "open " + name);
  return topic;
}

PartitionList make_partition_list(const std::string& topic, const Offsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(0));
  for (const int64_t offset : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), list->cnt)->offset = offset;
  }
  return list;
}

}  // namespace weir::bench
