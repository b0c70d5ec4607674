#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "messages/time.hpp"

namespace weir {

/// Follows one shard's commits, to know where a restore must go back to for the pages that were
/// withheld from the local store.
class ResumePoint {
 public:
  /// The local store has every record up to `offset`.
  explicit ResumePoint(int64_t offset) : last_offset_(offset) {}

  /// For a cut at `time` whose last record is at `offset`. Returns StoredShard::lacks_after.
  std::optional<int64_t> note(Millis time, int64_t offset, Millis withheld_since) {
    commits_.push_back({time, std::exchange(last_offset_, offset)});
    while (!commits_.empty() && commits_.front().time < withheld_since) commits_.pop_front();
    return commits_.empty() ? std::nullopt : std::optional(commits_.front().offset_before);
  }

 private:
  struct Commit {
    Millis time = 0;
    int64_t offset_before = 0;
  };

  int64_t last_offset_;
  std::deque<Commit> commits_;
};

}  // namespace weir
