#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "actors/kafka/group_member.hpp"
#include "actors/on_kafka/kafka_job.hpp"
#include "actors/run.hpp"

namespace weir {

/// What the group gave this node, and what its runs share.
struct KafkaTerm final : Term {
  KafkaTerm(const KafkaJob& job, LocalState& local_state, const kafka::Assignment& assignment);

  std::unique_ptr<Run> new_run() override;
  bool can_retry() const override { return true; }

  const KafkaJob& kafka;
  LocalState& state;
  kafka::Token token;
  std::vector<ShardId> shards;
  std::vector<Input> inputs;
  std::optional<Positions> goal;
  /// Read no further than the shard that is furthest ahead, and stop once all are there.
  bool drain = false;
};

}  // namespace weir
