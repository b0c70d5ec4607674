#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "actors/job.hpp"
#include "actors/testing/figures.hpp"
#include "actors/testing/memory_topics.hpp"
#include "actors/testing/scratch_dir.hpp"
#include "config/step_options.hpp"

namespace weir::testing {

/// 2024-01-01T00:00:00Z.
inline constexpr Millis default_start_time = 1'704'067'200'000;

struct DriverOptions {
  /// A topic that is not listed exists, has one partition and takes any record.
  std::map<std::string, TopicSettings> topics;
  Millis start_time = default_start_time;
  /// The most records in a batch. Up to a megabyte, what one settle() reads is otherwise one batch.
  size_t batch_size = SIZE_MAX;
};

struct DeadLetter {
  std::string reason;
  std::string message;
  std::string step;
  std::string json;  ///< All of it.
};

/// Checks a YAML config, which may use weir's own step types and `step_types`. Throws ConfigError.
Plan plan_from_yaml(std::string_view yaml, std::vector<StepType> step_types = {});

/// Runs one job, with all its stages, through the real actors: on topics in memory, a temporary
/// store and a clock that moves only when told to. The job reads nothing between calls, so results
/// do not depend on timing. If it halts, the call throws its Failure.
class JobDriver {
 public:
  /// The plan must hold one job.
  explicit JobDriver(Plan plan, DriverOptions options = {});
  explicit JobDriver(std::string_view yaml, DriverOptions options = {},
                     std::vector<StepType> step_types = {});
  ~JobDriver();

  /// Appends to an input. `source` names a source step, meaning its first topic, or a topic.
  void push_record(const std::string& source, TopicRecord record);
  void push(const std::string& source, std::string value, int32_t partition = 0);

  /// The job gets no further in this partition, and knows that it lags, until it is released.
  void hold(const std::string& source, int32_t partition = 0);
  void release(const std::string& source, int32_t partition = 0);

  /// Returns once all that was pushed, and every timer then due, is committed in every stage.
  void settle();
  /// Settles, moves the clock in one jump, and settles again.
  void advance(Millis duration);
  /// Ends the input for good, which fires every timer, and settles.
  void end();

  /// Drops all memory and starts again from the store. What is not yet settled stays unread.
  void crash();
  /// Settles, but crashes once `stage` has processed new input and is about to commit it. Shards
  /// below `survivors` do commit, as those of another node would. The next settle() reads it again.
  void crash_before_commit(ShardId survivors = 0, size_t stage = 0);
  /// Settles and crashes. A keyed step then starts with its watermark raised to `time`.
  void restart_at_watermark(const std::string& step, Millis time);

  Millis now() const { return now_; }
  const JobPlan& plan() const { return jobs_.front().plan; }

  // These settle first. Output is ordered by settle(), and within one by shard. A side output's
  // file counts as a topic.

  /// What has been committed to a topic and not yet taken.
  std::vector<TopicRecord> take(const std::string& topic);
  /// The same, as values alone. A tombstone reads "null".
  std::vector<std::string> take_values(const std::string& topic);
  std::vector<DeadLetter> take_dead_letters();
  RecordsByTopic take_all();

  /// The totals since the start, across crashes.
  std::vector<StepTotals> ledger();
  Figures figures(const std::string& step);

 private:
  struct Process;

  std::string topic_of(const std::string& source) const;
  std::optional<Failure> work();
  void restart(const std::function<void(Head&)>& edit_head);

  ScratchDir state_dir_;
  size_t batch_size_;
  std::atomic<Millis> now_;
  Jobs jobs_;
  MemoryTopics topics_;
  std::unique_ptr<Process> process_;
  RecordsByTopic untaken_;
  bool ended_ = false;
  bool settled_ = false;
};

DeadLetter read_dead_letter(const TopicRecord& record);

}  // namespace weir::testing
