#include "actors/kafka/admin.hpp"

#include <array>
#include <span>

namespace weir::kafka {
namespace {

using Options = rd_kafka_AdminOptions_t;

/// librdkafka returns an array, with its length through a pointer.
template <class Source, class Item>
std::span<Item> items(Item* (*get)(const Source*, size_t*), const Source* source) {
  size_t count = 0;
  Item* first = get(source, &count);
  return {first, count};
}

}  // namespace

std::vector<Input> ClusterMetadata::partitions_of(const std::vector<std::string>& topics) const {
  std::vector<Input> found;
  for (const std::string& topic : topics) {
    if (!partitions.contains(topic)) throw Failure(Remedy::halt, "topic {} does not exist", topic);
    for (int32_t partition = 0; partition < partitions.at(topic); ++partition)
      found.push_back({topic, partition});
  }
  return found;
}

Admin::Admin(std::string job, const Properties& properties)
    : client_(RD_KAFKA_CONSUMER, std::move(job), properties) {}

void Admin::connect() const {
  if (!has_connected_) client_.await_connection();
  has_connected_ = true;
}

template <class Send>
Admin::Event Admin::request(rd_kafka_admin_op_t operation, std::string_view doing,
                            Send send) const {
  connect();
  rd_kafka_poll(client_.get(), 0);  // Connection errors pile up unless they are served.
  const Owned<Options, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(client_.get(), operation));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), request_timeout_ms, nullptr, 0);
  const Queue queue(rd_kafka_queue_new(client_.get()));
  send(options.get(), queue.get());
  Event reply(rd_kafka_queue_poll(queue.get(), 2 * request_timeout_ms));
  if (!reply) throw client_.failure(RD_KAFKA_RESP_ERR__TIMED_OUT, doing);
  if (const auto code = rd_kafka_event_error(reply.get())) {
    throw client_.failure(code, doing, rd_kafka_event_error_string(reply.get()));
  }
  return reply;
}

ClusterMetadata Admin::metadata() const {
  connect();
  const Metadata found = client_.metadata(nullptr);
  ClusterMetadata metadata{.brokers = found->broker_cnt};
  for (const auto& topic : std::span(found->topics, static_cast<size_t>(found->topic_cnt))) {
    if (topic.partition_cnt > 0) metadata.partitions[topic.topic] = topic.partition_cnt;
  }
  return metadata;
}

bool Admin::is_closed(const std::string& topic) const {
  std::set<std::string> denied;
  topic_configs({topic}, &denied);
  return !denied.empty();
}

std::map<std::string, Properties> Admin::topic_configs(const std::vector<std::string>& topics,
                                                       std::set<std::string>* denied) const {
  if (topics.empty()) return {};
  const Event reply = request(
      RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS, "read topic settings", [&](auto* options, auto* queue) {
        std::vector<rd_kafka_ConfigResource_t*> resources;
        resources.reserve(topics.size());
        for (const auto& topic : topics) {
          resources.push_back(rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
        }
        rd_kafka_DescribeConfigs(client_.get(), resources.data(), resources.size(), options, queue);
        rd_kafka_ConfigResource_destroy_array(resources.data(), resources.size());
      });

  std::map<std::string, Properties> configs;
  for (const auto* resource : items(rd_kafka_DescribeConfigs_result_resources,
                                    rd_kafka_event_DescribeConfigs_result(reply.get()))) {
    const std::string topic = rd_kafka_ConfigResource_name(resource);
    const auto code = rd_kafka_ConfigResource_error(resource);
    if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) continue;
    if (code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED && denied != nullptr) {
      denied->insert(topic);
      continue;
    }
    client_.check(code, "read the settings of topic " + topic);
    Properties& config = configs[topic];
    for (const auto* entry : items(rd_kafka_ConfigResource_configs, resource)) {
      if (const char* value = rd_kafka_ConfigEntry_value(entry)) {
        config[rd_kafka_ConfigEntry_name(entry)] = value;
      }
    }
  }
  return configs;
}

void Admin::create_topic(const std::string& topic, const NewTopic& layout, int replication_factor,
                         bool only_ask) const {
  const std::string doing = "create topic " + topic;
  const Event reply =
      request(RD_KAFKA_ADMIN_OP_CREATETOPICS, doing, [&](auto* options, auto* queue) {
        std::array<char, 256> error{};
        auto* wanted = rd_kafka_NewTopic_new(topic.c_str(), layout.partitions, replication_factor,
                                             error.data(), error.size());
        if (wanted == nullptr) throw Failure(Remedy::refuse, "cannot {}: {}", doing, error.data());
        for (const auto& [name, value] : layout.config) {
          rd_kafka_NewTopic_set_config(wanted, name.c_str(), value.c_str());
        }
        rd_kafka_AdminOptions_set_validate_only(options, only_ask ? 1 : 0, nullptr, 0);
        rd_kafka_CreateTopics(client_.get(), &wanted, 1, options, queue);
        rd_kafka_NewTopic_destroy(wanted);
      });
  for (const auto* result : items(rd_kafka_CreateTopics_result_topics,
                                  rd_kafka_event_CreateTopics_result(reply.get()))) {
    const auto code = rd_kafka_topic_result_error(result);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR && code != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) {
      throw client_.failure(code, doing, rd_kafka_topic_result_error_string(result));
    }
  }
}

Positions Admin::offsets_at(const std::vector<Input>& inputs, int64_t time) const {
  if (inputs.empty()) return {};
  connect();
  const PartitionList list = to_list(inputs, time);
  client_.check(rd_kafka_offsets_for_times(client_.get(), list.get(), request_timeout_ms),
                "look up offsets");
  client_.check_each(*list, "look up the offset");
  Positions positions;
  for (const auto& [input, found] : from_list(*list)) positions[input].offset = found.offset;
  return positions;
}

}  // namespace weir::kafka
