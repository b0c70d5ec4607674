#pragma once

#include <functional>
#include <string>
#include <vector>

#include "actors/on_kafka/kafka_job.hpp"
#include "messages/batch.hpp"

namespace weir {

/// The committed records that topics hold at construction, for a command to read through.
class TopicScan {
 public:
  /// `since` is a time, or kafka::Admin::earliest.
  TopicScan(const KafkaJob& kafka, const std::vector<std::string>& topics,
            int64_t since = kafka::Admin::earliest);

  /// Waits for transactions that are open.
  void read(const std::function<void(const Records&)>& visit) const;

 private:
  const KafkaJob& kafka_;
  Positions from_;
  Positions ends_;
};

}  // namespace weir
