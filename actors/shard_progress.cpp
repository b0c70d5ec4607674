#include "actors/shard_progress.hpp"

#include <algorithm>

#include "actors/heads.hpp"
#include "actors/ledger.hpp"
#include "actors/steps/operator.hpp"
#include "actors/steps/survivors.hpp"

namespace weir {

ShardProgress::ShardProgress(const JobPlan& plan, ShardId shard, const Head& head)
    : plan_(plan), shard_(shard), head_(head), counts_(zero_counts(plan)) {}

bool ShardProgress::admit(Slice& slice) {
  const auto applied_offset = [this](const Range& range) {
    const Position next = position_in(head_.next, range.input);
    return next.incarnation < range.to.incarnation ? 0 : next.offset;
  };
  const auto& ranges = slice.batch->records->ranges;
  const auto leaves_gap = [&](const Range& range) { return range.from > applied_offset(range); };
  if (slice.job != head_.job || std::ranges::any_of(ranges, leaves_gap)) return false;

  for (const Range& range : ranges) {
    const int64_t applied = applied_offset(range);
    if (range.from < applied) drop_before(range, applied, slice);
    Position& next = head_.next[range.input];
    next = std::max(next, range.to);
  }
  for (const Tally& tally : slice.tallies) counts_.emitted[tally.port] += std::ssize(tally.offsets);
  return true;
}

void ShardProgress::drop_before(const Range& range, int64_t offset, Slice& slice) const {
  for (auto& events : slice.batch->ports) {
    std::erase_if(events, [&](const Event* event) {
      return event->record->range == &range && event->record->offset < offset;
    });
  }
  for (Tally& tally : slice.tallies) {
    if (tally.range != &range) continue;
    tally.offsets = {std::ranges::lower_bound(tally.offsets, offset), tally.offsets.end()};
  }
}

void ShardProgress::account(Batch& batch) {
  for (size_t index = plan_.route_steps; index < plan_.steps.size(); ++index) {
    const Step& step = plan_.steps[index];
    // Of a later stage's step, this one sees only the events that could not be sent to it.
    for (const PortId port : step.elsewhere ? std::span(&step.dead_letter, 1) : ports_read_by(step))
      counts_.taken[index] += std::ssize(batch.ports[port]);
    counts_.emitted[step.dead_letter] += std::ssize(batch.ports[step.dead_letter]);
    for (const PortId port : step.ports) counts_.emitted[port] += std::ssize(batch.ports[port]);
  }
  mark_survivors(plan_, batch);
  add_to(counts_.counters, batch.counters);
  batch.counters.clear();
  for (auto& events : batch.ports) events.clear();
}

Millis ShardProgress::advance_clock(Millis now) {
  return head_.clock = std::max(head_.clock, now);
}

std::shared_ptr<Cut> ShardProgress::begin_cut() {
  return std::make_shared<Cut>(
      Cut{.shard = shard_, .head = head_, .counts = std::exchange(counts_, zero_counts(plan_))});
}

}  // namespace weir
