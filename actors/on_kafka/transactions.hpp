#pragma once

#include <map>
#include <string>
#include <vector>

#include "actors/kafka/producer.hpp"
#include "actors/on_kafka/kafka_job.hpp"

namespace weir {

/// The header by which every changelog record but a claim names its job.
inline constexpr std::string_view job_header = "job";

/// The offset of each shard's last record in the changelog.
using ChangelogOffsets = std::map<ShardId, int64_t>;

struct Claim {
  std::string value;
  ChangelogOffsets offsets;
};

/// One run's Kafka transactions. After a Failure it must not be used again.
class Transactions {
 public:
  /// Settles this node's previous transaction.
  Transactions(const KafkaJob& kafka, kafka::Token token, size_t smallest_topic_limit,
               const Cancellation& cancellation);

  /// Marks each shard's changelog. A reader that reaches the mark has seen all earlier owners'
  /// work.
  Claim claim(const std::vector<ShardId>& shards);

  /// Commits the cuts' Kafka outputs, state and heads with the group's `offsets`.
  ChangelogOffsets commit(const Cuts& cuts, const kafka::GroupOffsets& offsets);

 private:
  /// Whose turn it is among a topic's partitions to take keyless records.
  struct Turn {
    uint64_t count = 0;
    uint64_t transaction = 0;
  };

  Transactions(const KafkaJob& kafka, kafka::Token token, const Properties& properties,
               const Cancellation& cancellation);

  void send(const Cuts& cuts);
  void log(const Cut& cut, size_t from, size_t to);
  void send(const Target& target, std::span<const Output> records);
  void log(ShardId shard, std::string_view key, std::string_view value, std::string_view headers);
  ChangelogOffsets finish(kafka::GroupOffsets offsets);

  const KafkaJob& kafka_;
  kafka::Token token_;
  size_t batch_limit_;
  Millis timeout_;
  uint64_t transaction_ = 1;
  std::map<std::string, Turn> turns_;
  // The producer borrows these until it has flushed or is gone.
  Cuts cuts_;
  Arena borrowed_;
  kafka::Producer producer_;
  rd_kafka_topic_t* changelog_;
};

}  // namespace weir
