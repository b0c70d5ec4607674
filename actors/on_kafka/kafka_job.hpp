#pragma once

#include <string>
#include <vector>

#include "actors/job.hpp"
#include "actors/kafka/admin.hpp"
#include "actors/kafka/group.hpp"
#include "actors/on_kafka/denied_topics.hpp"

namespace weir {

/// A job's place in a Kafka cluster: its clients' settings, and its topics.
class KafkaJob {
 public:
  /// The address of a node that has no cluster section.
  static constexpr std::string_view local_address = "local";

  /// That of a command such as `weir upgrade`.
  static constexpr std::string_view operator_address = "command";

  /// The address that a member of the group advertises, or else its quoted client id.
  static std::string address_of(const kafka::GroupDescription::Member& member);

  KafkaJob(Job& job, KafkaSettings settings, std::string address);

  Job& job() const { return job_; }
  const JobPlan& plan() const { return job_.plan; }
  const std::string& address() const { return address_; }
  const kafka::Admin& admin() const { return admin_; }
  const kafka::Group& group() const { return group_; }
  DeniedTopics& denied() const { return denied_; }

  Properties member_properties() const;
  Properties reader_properties() const;
  /// Batches are not split, so none may exceed the smallest limit of the topics written.
  Properties producer_properties(size_t smallest_topic_limit) const;

  Millis session_timeout() const {
    return std::stoll(member_properties().at("session.timeout.ms"));
  }

  /// Halts if the broker refuses the settings of producers, which may have a login of their own.
  void require_producer_login() const;

  /// Why a topic that the job needs is not in the cluster's metadata.
  Failure unlisted(const std::string& topic) const;

  /// Checks that the inputs and fixed outputs exist, or with `create` makes them.
  void prepare_named_topics(bool create) const;
  /// Creates the topics that weir keeps for the job, or checks that they are fit for that.
  void prepare_own_topics();
  void check_own_topics(const kafka::ClusterMetadata& cluster);
  std::map<std::string, kafka::NewTopic> own_topics() const;

  /// What the partitions that the group gives a member mean.
  std::pair<std::vector<ShardId>, std::vector<Input>> shards_and_inputs(
      const std::vector<Input>& partitions) const;

  /// Returns once the topic shows in the cluster's metadata.
  void create_topic(const std::string& topic, const kafka::NewTopic& layout = {}) const;
  /// Fails if that would.
  void try_creating(const std::string& topic, const kafka::NewTopic& layout) const;

  /// What this stage reads: named topics, those that match a pattern, and replays. Sorted.
  std::vector<std::string> input_topics(const kafka::ClusterMetadata& cluster) const;

  /// Every partition of the job's input topics, as they are now.
  std::vector<Input> inputs() const;

  Failure changelog_deleted() const {
    return {Remedy::halt, "changelog {} was deleted, and the job's state with it",
            plan().changelog_topic};
  }

  /// A local store older than this may have missed tombstones that the changelog no longer has.
  Millis longest_store_age() const { return tombstone_retention_ / 2; }

 private:
  Properties properties(Properties defaults, const Properties& overrides) const;
  int replication_factor() const;

  Job& job_;
  KafkaSettings settings_;
  std::string address_;
  kafka::Admin admin_;
  kafka::Group group_;
  mutable DeniedTopics denied_;
  Millis tombstone_retention_ = 0;
};

}  // namespace weir
