#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "actors/on_kafka/kafka_job.hpp"

namespace weir {

struct JobStatus {
  struct Node {
    std::string address;
    std::vector<ShardId> shards;
    std::vector<Input> inputs;
  };
  struct Shard {
    std::string owner;
    int64_t lag = 0;         ///< Offsets of all inputs that it has yet to commit.
    std::string_view state;  ///< ok, restoring, stalled or unowned.
  };

  std::string_view state;  ///< running, rebalancing, restoring, stalled or stopped.
  int64_t lag = 0;         ///< Offsets that some shard has yet to commit.
  std::vector<Node> nodes;
  std::vector<Shard> shards;
};

/// Asks Kafka alone, so it works from anywhere, and however the nodes fare.
JobStatus read_status(const KafkaJob& kafka);

}  // namespace weir
