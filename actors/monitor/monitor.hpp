#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "actors/ledger.hpp"
#include "actors/monitor/report.hpp"
#include "actors/monitor/taps.hpp"
#include "actors/monitor/value_counts.hpp"
#include "actors/run.hpp"
#include "messages/protocol.hpp"

namespace weir {

/// A few timestamps of a batch, each with the number of records that it stands for.
struct TimestampSample {
  explicit TimestampSample(std::span<const Record> records);

  std::vector<std::pair<Millis, int64_t>> weighted;
};

/// What a job's actors on this node tell of their work, for those who watch. It costs them a call
/// for each batch or commit, and has no timer. Any thread may use it.
class Monitor {
 public:
  Monitor(const JobPlan& plan, const Ledger& ledger, const Clock& clock);

  void note_restoring();
  void note_restored(const std::map<ShardId, Head>& heads);
  /// With no run, the node is waiting again.
  void note_shards(const std::shared_ptr<Run>& run, const std::map<ShardId, ShardActor>& shards);
  /// The source has reached every shard of the job.
  void note_reading();
  void note_failure(const Failure& failure);
  void note_commit(const Cuts& cuts, Millis began);
  /// Every shard has committed these records.
  void note_settled(const TimestampSample& sample);

  /// Call it once `step` has processed the batch.
  void observe(const Step& step, Batch& batch) {
    if (step.count_by) value_counts.count(step, batch);
    taps.observe(step, batch);
  }

  Report report();
  bool is_running() const;
  /// Rises with every rebalance.
  int64_t restores() const;
  /// Null if the shard does not run here.
  ShardActor shard(ShardId id) const;

  Taps taps;
  ValueCounts value_counts;
  std::atomic<double> back_pressure = 0;  ///< The used share of the source's credit.
  std::atomic<uint64_t> advances = 0;     ///< Committed batches that moved a position.

 private:
  void measure_shards();

  const JobPlan& plan_;
  const Ledger& ledger_;
  const Clock& clock_;
  const int64_t rate_seconds_;

  mutable std::mutex mutex_;
  Report report_;
  std::map<int64_t, Counts> by_second_;
  std::weak_ptr<Run> run_;
  std::map<ShardId, ShardActor> shards_;
  Millis restore_began_ = 0;
  Millis measured_ = never;
};

}  // namespace weir
