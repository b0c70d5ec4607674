#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "actors/steps/topics.hpp"
#include "actors/testing/topic_record.hpp"
#include "config/plan.hpp"
#include "messages/batch.hpp"

namespace weir::testing {

using RecordsByTopic = std::map<std::string, std::vector<TopicRecord>>;

/// Stands in for the broker: one job's inputs, links and outputs. Any thread may use it.
class MemoryTopics final : public Topics {
 public:
  MemoryTopics(const JobPlan& job, std::map<std::string, TopicSettings> settings);

  std::shared_ptr<const Target> find(const std::string& name, bool create) override;
  bool is_input(const std::string& name) const override;

  /// The partitions that a stage reads.
  std::vector<Input> inputs_of(const JobPlan& stage) const;

  /// These two throw std::invalid_argument if the job reads no such partition.
  void push(const std::string& topic, TopicRecord record);
  void hold(const Input& input, bool held);

  void commit(const Cut& cut);

  /// Shows readers all that partitions which are not held have received, as complete until `time`.
  void publish(Millis time);
  /// What is published from `next` on, in the order it was pushed. Moves `next` past it. There is
  /// always one batch, to tell the time.
  std::vector<std::shared_ptr<Records>> read(Positions& next, size_t batch_size) const;

  /// The output committed since the last call, shard by shard, so that its order is repeatable.
  RecordsByTopic take_output();

 private:
  struct Partition {
    struct Entry {
      TopicRecord record;
      uint64_t arrival = 0;  ///< 0 in links, where shards race.
    };

    std::vector<Entry> entries;
    int64_t published = 0;
    Millis complete_until = never;
    bool held = false;
  };

  Partition& source_partition(const Input& input);
  bool fill(Records& records, Positions& next, size_t batch_size) const;

  const std::vector<std::string> source_topics_;
  mutable std::mutex mutex_;
  std::map<std::string, TopicSettings> settings_;
  std::map<Input, Partition> partitions_;
  std::map<Input, std::vector<TopicRecord>> output_;
  uint64_t arrivals_ = 0;
};

}  // namespace weir::testing
