#include "bench/kafka/admin.hpp"

#include <algorithm>
#include <chrono>
#include <span>
#include <stdexcept>
#include <thread>

namespace weir::bench {
namespace {

constexpr int brokers_choice = -1;

/// Waits for the reply to a request about one topic.
template <class ErrorOf = decltype(&rd_kafka_topic_result_error)>
void check_reply(const Queue& replies, auto topics_of_reply, const std::string& action,
                 ErrorOf error_of = rd_kafka_topic_result_error) {
  const Owned<rd_kafka_event_t, rd_kafka_event_destroy> reply(
      rd_kafka_queue_poll(replies.get(), request_timeout_ms));
  check(reply ? rd_kafka_event_error(reply.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT, action);
  size_t count = 0;
  check(error_of(*topics_of_reply(reply.get(), &count)), action);
}

rd_kafka_resp_err_t query_high_watermark(const Client& client, const std::string& topic,
                                         int partition, int64_t& high) {
  int64_t low = 0;
  return rd_kafka_query_watermark_offsets(client.get(), topic.c_str(), partition, &low, &high,
                                          request_timeout_ms);
}

}  // namespace

Admin::Admin(const std::string& brokers)
    : brokers_(brokers),
      uncommitted_(make_consumer("admin", "read_uncommitted")),
      committed_(make_consumer("admin", "read_committed")),
      replies_(rd_kafka_queue_new(uncommitted_.get())) {}

void Admin::create_topic(const std::string& topic, int partitions, const Settings& configs) {
  const Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> request(
      rd_kafka_NewTopic_new(topic.c_str(), partitions, brokers_choice, nullptr, 0));
  if (!request) throw std::runtime_error("bad partition count for " + topic);
  for (const auto& [name, value] : configs) {
    check(rd_kafka_NewTopic_set_config(request.get(), name.c_str(), value.c_str()), "set " + name);
  }
  auto* requests = request.get();
  rd_kafka_CreateTopics(uncommitted_.get(), &requests, 1, nullptr, replies_.get());
  check_reply(replies_, rd_kafka_CreateTopics_result_topics, "create " + topic);
  await_partitions(topic, partitions);
}

void Admin::deny(const std::string& topic, rd_kafka_AclOperation_t operation) {
  const auto error_of = [](const rd_kafka_acl_result_t* result) {
    return rd_kafka_error_code(rd_kafka_acl_result_error(result));
  };
  for (const auto& [what, verdict] :
       {std::pair{RD_KAFKA_ACL_OPERATION_ALL, RD_KAFKA_ACL_PERMISSION_TYPE_ALLOW},
        {operation, RD_KAFKA_ACL_PERMISSION_TYPE_DENY}}) {
    const Owned<rd_kafka_AclBinding_t, rd_kafka_AclBinding_destroy> request(rd_kafka_AclBinding_new(
        RD_KAFKA_RESOURCE_TOPIC, topic.c_str(), RD_KAFKA_RESOURCE_PATTERN_LITERAL, "User:*", "*",
        what, verdict, nullptr, 0));
    auto* requests = request.get();
    rd_kafka_CreateAcls(uncommitted_.get(), &requests, 1, nullptr, replies_.get());
    check_reply(replies_, rd_kafka_CreateAcls_result_acls, "set an ACL on " + topic, error_of);
  }
}

void Admin::grow_topic(const std::string& topic, int partitions) {
  const Owned<rd_kafka_NewPartitions_t, rd_kafka_NewPartitions_destroy> request(
      rd_kafka_NewPartitions_new(topic.c_str(), partitions, nullptr, 0));
  if (!request) throw std::runtime_error("bad partition count for " + topic);
  auto* requests = request.get();
  rd_kafka_CreatePartitions(uncommitted_.get(), &requests, 1, nullptr, replies_.get());
  check_reply(replies_, rd_kafka_CreatePartitions_result_topics, "add partitions to " + topic);
  await_partitions(topic, partitions);
}

void Admin::configure_topic(const std::string& topic, const Settings& configs) {
  const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> request(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
  for (const auto& [name, value] : configs) {
    check(rd_kafka_ConfigResource_set_config(request.get(), name.c_str(), value.c_str()),
          "set " + name);
  }
  auto* requests = request.get();
  rd_kafka_AlterConfigs(uncommitted_.get(), &requests, 1, nullptr, replies_.get());
  check_reply(replies_, rd_kafka_AlterConfigs_result_resources, "configure " + topic,
              rd_kafka_ConfigResource_error);
}

void Admin::delete_group(const std::string& group) {
  const Owned<rd_kafka_DeleteGroup_t, rd_kafka_DeleteGroup_destroy> request(
      rd_kafka_DeleteGroup_new(group.c_str()));
  auto* requests = request.get();
  rd_kafka_DeleteGroups(uncommitted_.get(), &requests, 1, nullptr, replies_.get());
  check_reply(
      replies_, rd_kafka_DeleteGroups_result_groups, "delete group " + group,
      [](const auto* result) { return rd_kafka_error_code(rd_kafka_group_result_error(result)); });
}

void Admin::delete_topic(const std::string& topic) {
  if (partition_count(topic) == 0) return;
  const Owned<rd_kafka_DeleteTopic_t, rd_kafka_DeleteTopic_destroy> request(
      rd_kafka_DeleteTopic_new(topic.c_str()));
  auto* requests = request.get();
  rd_kafka_DeleteTopics(uncommitted_.get(), &requests, 1, nullptr, replies_.get());
  check_reply(replies_, rd_kafka_DeleteTopics_result_topics, "delete " + topic);
  await_partitions(topic, 0);
}

int Admin::partition_count(const std::string& topic) {
  const rd_kafka_metadata_t* metadata = nullptr;
  check(rd_kafka_metadata(uncommitted_.get(), 1, nullptr, &metadata, request_timeout_ms),
        "list topics");
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> owned(metadata);
  for (const auto& listed : std::span(metadata->topics, metadata->topic_cnt)) {
    if (listed.topic == topic) return listed.partition_cnt;
  }
  return 0;
}

Offsets Admin::end_offsets(const std::string& topic) {
  return high_watermarks(uncommitted_, topic);
}

bool Admin::is_empty(const std::string& topic, int partition) {
  int64_t low = 0;
  int64_t high = 0;
  check(rd_kafka_query_watermark_offsets(uncommitted_.get(), topic.c_str(), partition, &low, &high,
                                         request_timeout_ms),
        "find the ends of " + topic);
  return low == high;
}

bool Admin::has_open_transaction(const std::string& topic) {
  // In this order, so that a transaction that comes and goes in between does not count.
  const Offsets ends = end_offsets(topic);
  return !std::ranges::equal(high_watermarks(committed_, topic), ends, std::greater_equal());
}

int Admin::member_count(const std::string& group) {
  return describe(group).members;
}

bool Admin::is_stable(const std::string& group, int members) {
  try {
    const Group found = describe(group);
    return found.state == "Stable" && found.members == members;
  } catch (const std::runtime_error&) {
    // The coordinator may be loading or moving.
    return false;
  }
}

Admin::Group Admin::describe(const std::string& group) {
  const rd_kafka_group_list* list = nullptr;
  check(rd_kafka_list_groups(uncommitted_.get(), group.c_str(), &list, request_timeout_ms),
        "describe " + group);
  const Owned<const rd_kafka_group_list, rd_kafka_group_list_destroy> owned(list);
  if (list->group_cnt == 0) return {};
  return {list->groups[0].state, list->groups[0].member_cnt};
}

Offsets Admin::group_offsets(const std::string& group, const std::string& topic,
                             const std::string& isolation) {
  const auto list = make_partition_list(topic, Offsets(partition_count(topic)));
  check(rd_kafka_committed(make_consumer(group, isolation).get(), list.get(), request_timeout_ms),
        "read the offsets of " + group);
  Offsets offsets;
  for (const auto& partition : std::span(list->elems, list->cnt)) {
    offsets.push_back(std::max<int64_t>(partition.offset, 0));
  }
  return offsets;
}

void Admin::set_group_offsets(const std::string& group, const std::string& topic,
                              const Offsets& offsets) {
  check(rd_kafka_commit(make_consumer(group, "read_uncommitted").get(),
                        make_partition_list(topic, offsets).get(), 0),
        "set the offsets of " + group);
}

Client Admin::make_consumer(const std::string& group, const std::string& isolation) const {
  return make_client(RD_KAFKA_CONSUMER, make_config(brokers_, {{"group.id", group},
                                                               {"enable.auto.commit", "false"},
                                                               {"isolation.level", isolation}}));
}

Offsets Admin::high_watermarks(const Client& client, const std::string& topic) {
  Offsets highs(partition_count(topic));
  for (int partition = 0; int64_t & high : highs) {
    check(query_high_watermark(client, topic, partition++, high), "find the end of " + topic);
  }
  return highs;
}

/// The controller replies before the broker has heard of a change, let alone opened the logs.
void Admin::await_partitions(const std::string& topic, int partitions) {
  const auto is_ready = [&] {
    if (partition_count(topic) != partitions) return false;
    int64_t high = 0;
    for (int partition = 0; partition < partitions; ++partition) {
      if (query_high_watermark(uncommitted_, topic, partition, high) != 0) return false;
    }
    return true;
  };
  using std::chrono::milliseconds;
  const auto deadline = std::chrono::steady_clock::now() + milliseconds(request_timeout_ms);
  while (!is_ready()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("the broker never showed the change to " + topic);
    }
    std::this_thread::sleep_for(milliseconds(10));
  }
}

}  // namespace weir::bench
