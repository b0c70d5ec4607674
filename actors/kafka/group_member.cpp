#include "actors/kafka/group_member.hpp"

#include <cstring>

namespace weir::kafka {
namespace {

/// The broker skips its check for a token with no generation and no member id, which is what a
/// callback served after the session was lost gets. Only the serialized form shows them:
/// "CGMDv2:", a native int32 generation, then group and member id as C strings.
bool can_fence(const Token& token) {
  void* buffer = nullptr;
  size_t size = 0;
  rd_kafka_consumer_group_metadata_write(token.get(), &buffer, &size);
  const std::string bytes(static_cast<const char*>(buffer), size);
  rd_kafka_mem_free(nullptr, buffer);

  constexpr std::string_view magic = "CGMDv2:";
  int32_t generation = -1;
  const size_t group_start = magic.size() + sizeof generation;
  if (!bytes.starts_with(magic) || size < group_start) {
    throw Failure(Remedy::halt, "librdkafka {} has group metadata of an unknown form",
                  rd_kafka_version_str());
  }
  std::memcpy(&generation, bytes.data() + magic.size(), sizeof generation);
  return generation >= 0 && bytes.at(bytes.find('\0', group_start) + 1) != '\0';
}

}  // namespace

GroupMember::GroupMember(std::string job, const Properties& properties,
                         const std::vector<std::string>& topics, Listener listener)
    : listener_(std::move(listener)),
      client_(RD_KAFKA_CONSUMER, std::move(job), properties, this,
              [](rd_kafka_conf_t* conf) { rd_kafka_conf_set_rebalance_cb(conf, rebalanced); }) {
  rd_kafka_poll_set_consumer(client_.get());
  subscribe(topics);
}

void GroupMember::subscribe(const std::vector<std::string>& topics) {
  GroupOffsets subscription;
  for (const std::string& topic : topics) subscription[{topic, RD_KAFKA_PARTITION_UA}];
  client_.check(rd_kafka_subscribe(client_.get(), to_list(subscription).get()), "join the group");
}

GroupMember::~GroupMember() {
  rd_kafka_consumer_close(client_.get());
}

void GroupMember::poll(int timeout_ms) {
  const Message error(rd_kafka_consumer_poll(client_.get(), timeout_ms));
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, {}));
  if (!error) return;
  const Failure failure =
      client_.failure(error->err, "stay in the group", rd_kafka_message_errstr(error.get()));
  // librdkafka retries the others by itself.
  if (failure.remedy() == Remedy::halt) throw Failure(failure);
}

void GroupMember::rebalanced(rd_kafka_t* handle, rd_kafka_resp_err_t kind,
                             rd_kafka_topic_partition_list_t* partitions, void* opaque) {
  auto& self = Client::owner_of<GroupMember>(opaque);
  const bool is_assignment = kind == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
  try {
    if (is_assignment) {
      Assignment assignment{.token = Token(rd_kafka_consumer_group_metadata(handle),
                                           rd_kafka_consumer_group_metadata_destroy)};
      for (const auto& [input, unused] : from_list(*partitions))
        assignment.partitions.push_back(input);
      if (can_fence(assignment.token)) self.listener_.assigned(std::move(assignment));
    } else {
      self.listener_.revoked();
    }
  } catch (...) {
    self.thrown_ = std::current_exception();  // It must not cross librdkafka's C frames.
  }
  rd_kafka_assign(handle, is_assignment ? to_list({}).get() : nullptr);
}

}  // namespace weir::kafka
