#pragma once

#include <optional>

#include "actors/kafka/group_member.hpp"
#include "actors/on_kafka/kafka_job.hpp"

namespace weir {

/// Holds a stopped job's group alone, and so owns every shard.
class SoleOwner {
 public:
  explicit SoleOwner(const KafkaJob& kafka);

  const kafka::Assignment& assignment() const { return given_; }

 private:
  kafka::Assignment given_;
  std::optional<kafka::GroupMember> member_;
};

}  // namespace weir
