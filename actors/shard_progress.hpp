#pragma once

#include <memory>

#include "config/plan.hpp"
#include "messages/batch.hpp"
#include "messages/cut.hpp"

namespace weir {

/// A shard's place in each input, its clock and its counts: what makes it apply each event once,
/// however often and in whatever slices the event arrives.
class ShardProgress {
 public:
  ShardProgress(const JobPlan& plan, ShardId shard, const Head& head);

  /// Strips from `slice` what is already applied, and moves past the rest. False, with nothing
  /// changed, if the slice is from another version of the job or would leave a gap.
  bool admit(Slice& slice);

  /// Counts a batch's trip through the steps, and empties its ports for the next.
  void account(Batch& batch);

  /// The shard's time, which never goes back.
  Millis advance_clock(Millis now);

  std::shared_ptr<Cut> begin_cut();

 private:
  void drop_before(const Range& range, int64_t offset, Slice& slice) const;

  const JobPlan& plan_;
  ShardId shard_;
  Head head_;
  Counts counts_;
};

}  // namespace weir
