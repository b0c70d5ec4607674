#include "actors/kafka/group.hpp"

#include <algorithm>
#include <span>

#include "messages/bytes.hpp"

namespace weir::kafka {
namespace {

/// The consumer protocol's assignment: a version, then topics, each with its partitions.
std::vector<Input> assigned_partitions(const rd_kafka_group_member_info& member) {
  std::vector<Input> partitions;
  if (member.member_assignment_size <= 0) return partitions;
  ByteReader in({static_cast<const char*>(member.member_assignment),
                 static_cast<size_t>(member.member_assignment_size)});
  in.get<int16_t>();
  for (auto topics = in.get<int32_t>(); topics > 0; --topics) {
    const std::string topic(in.take(in.get<uint16_t>()));
    for (auto count = in.get<int32_t>(); count > 0; --count)
      partitions.push_back({topic, in.get<int32_t>()});
  }
  std::ranges::sort(partitions);
  return partitions;
}

GroupDescription to_description(const rd_kafka_group_info& group) {
  GroupDescription description{.stable = std::string_view(group.state) == "Stable"};
  const bool has_partitions =
      description.stable && std::string_view(group.protocol_type) == "consumer";
  for (const auto& member : std::span(group.members, static_cast<size_t>(group.member_cnt))) {
    description.members.push_back(
        {member.client_id, has_partitions ? assigned_partitions(member) : std::vector<Input>{}});
  }
  return description;
}

}  // namespace

Group::Group(std::string job, const Properties& properties)
    : job_(std::move(job)), name_(properties.at("group.id")), properties_(properties) {}

GroupOffsets Group::offsets(const std::vector<Input>& inputs) const {
  if (inputs.empty()) return {};
  const Client client(RD_KAFKA_CONSUMER, job_, properties_);
  client.metadata(nullptr);  // Or the search for the coordinator would wait for a timer.
  const PartitionList list = to_list(inputs, RD_KAFKA_OFFSET_INVALID);
  auto code = rd_kafka_committed(client.get(), list.get(), request_timeout_ms);
  // A group that an ACL closes has no coordinator to wait for, and only polling tells.
  while (code == RD_KAFKA_RESP_ERR__TIMED_OUT) {
    const Message error(rd_kafka_consumer_poll(client.get(), 0));
    if (!error) break;
    if (error->err == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED) code = error->err;
  }
  client.check(code, "read the offsets of group " + name_);
  client.check_each(*list, "read the group's offset");
  GroupOffsets offsets = from_list(*list);
  std::erase_if(offsets, [](const auto& entry) { return entry.second.offset < 0; });
  return offsets;
}

GroupDescription Group::describe() const {
  // The call fails if any broker that the client has ever known is down. A new client knows only
  // those that the cluster now lists.
  Properties groupless = properties_;
  groupless.erase("group.id");
  const Client client(RD_KAFKA_CONSUMER, job_, groupless);
  const std::string doing = "describe group " + name_;
  const rd_kafka_group_list* found = nullptr;
  const auto code = rd_kafka_list_groups(client.get(), name_.c_str(), &found, request_timeout_ms);
  const Owned<const rd_kafka_group_list, rd_kafka_group_list_destroy> owned(found);
  if (found == nullptr || found->group_cnt == 0) {
    client.check(code, doing);
    return {};
  }
  client.check(found->groups->err, doing);
  return to_description(*found->groups);
}

}  // namespace weir::kafka
