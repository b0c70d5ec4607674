#pragma once

#include <memory>
#include <vector>

#include "actors/batch_limit.hpp"
#include "actors/kafka/consumer.hpp"
#include "actors/on_kafka/kafka_job.hpp"
#include "actors/run.hpp"

namespace weir {

/// Gathers the records of a node's input partitions into batches.
class InputReader final : public Reader {
 public:
  /// With `limits`, reads no further than those.
  InputReader(const KafkaJob& kafka, const Positions& from, const std::optional<Positions>& limits);

  std::shared_ptr<Records> read() override;

 private:
  /// Where an input ended at some time, which the reader has yet to reach.
  struct End {
    int64_t offset = 0;
    Millis time = 0;
  };

  void ask_for_ends();
  void note_reached_ends(Records& records);
  void fill(Records& records);
  void add(const kafka::Consumer::Message& message, Records& records);
  Range& range_of(size_t input, Records& records);

  const Clock& clock_;
  const kafka::Admin& admin_;
  bool tells_time_;
  BatchLimit batch_limit_;
  kafka::Consumer consumer_;
  // By the index of the consumer's inputs:
  std::vector<int64_t> next_;
  std::vector<int64_t> limits_;
  std::vector<Range*> ranges_;  ///< In the batch being filled.
  std::vector<std::optional<End>> ends_;
  Millis asked_at_ = never;
  size_t last_size_ = 0;
  bool announced_ = false;
};

}  // namespace weir
