#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "actors/job.hpp"
#include "actors/run.hpp"
#include "actors/testing/memory_topics.hpp"

namespace weir::testing {

/// What Kafka is to one stage of a job, from a start to the next crash. It must outlive the node.
class MemoryStage {
 public:
  /// `edit_head`, if set, first changes each shard's stored head.
  MemoryStage(Job& job, MemoryTopics& topics, const std::filesystem::path& state_dir,
              const std::function<void(Head&)>& edit_head);

  /// Gives the stage all its shards, once.
  std::shared_ptr<Membership> membership();

  /// Hands the stage's reader what is published and not yet read.
  void feed(size_t batch_size);
  /// Whether all that was fed is committed, with every timer that it made due.
  bool is_settled() const { return job_.acked_batches == fed_batches_; }

  /// Makes the next read or commit halt the stage.
  void kill();
  /// Does so in the next commit of new input, which only shards below `survivors` complete.
  void kill_in_commit(ShardId survivors);

 private:
  class StageReader;
  class StageRun;
  class StageTerm;
  class StageMembership;

  std::vector<Head> stored_heads() const;
  std::shared_ptr<Records> next_batch();
  void commit(const Cuts& cuts);
  void store(const Cuts& cuts);
  void halt_if_killed() const;

  Job& job_;
  MemoryTopics& topics_;
  LocalState state_;
  Positions next_;
  uint64_t fed_batches_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Records>> unread_;
  bool killed_ = false;
  std::optional<ShardId> survivors_;
};

}  // namespace weir::testing
