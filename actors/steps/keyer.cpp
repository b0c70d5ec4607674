#include "actors/steps/keyer.hpp"

#include <algorithm>

#include "actors/steps/field_types.hpp"
#include "actors/steps/prefetch_events.hpp"
#include "messages/key.hpp"

namespace weir {
namespace {

/// Further ahead of the clock than any time zone could explain.
constexpr Millis far_future = 86'400'000;
/// The year 31,000 or so, either way. Sums of such times and durations cannot overflow.
constexpr Millis furthest_time = Millis{1} << 50;

}  // namespace

Events Keyer::key_events(Batch& batch) {
  const Keying& keying = step_.keying;
  const bool is_timed = step_.is_timed();
  keyed_.clear();
  latest_.clear();
  for (uint8_t index = 0; const Keying::Side& side : keying.sides) {
    const auto before = std::ssize(keyed_);
    const Events events = gather(batch, side.inputs, merged_);
    for (size_t at = 0; const Event* event : events) {
      prefetch_events(events, at++);
      Event& keyed = *keyed_.emplace_back(batch.arena.make(*event));
      keyed.key = {};
      keyed.timing = nullptr;
      attach_key(side, keyed, batch.arena);
      if (!is_timed) continue;
      Timing* timing = batch.arena.make<Timing>();
      timing->side = index;
      keyed.timing = timing;
      if (side.time && !keyed.key.empty()) attach_time(*side.time, keyed, *timing, batch);
    }
    merge_by_order(keyed_, before);
    ++index;
  }
  if (!keying.event_clock) return keyed_;

  for (const Event* event : keyed_) {
    Millis& latest = latest_.try_emplace(event->record->range, never).first->second;
    Timing& timing = *event->timing;
    timing.latest_before = latest;
    // One producer's fast clock must not make everyone else's events late.
    latest = std::max(latest, std::min(timing.time, batch.now));
  }
  return keyed_;
}

Millis Keyer::latest(const Range* range) const {
  const auto found = latest_.find(range);
  return found == latest_.end() ? never : found->second;
}

void Keyer::attach_key(const Keying::Side& side, Event& event, Arena& arena) {
  key_.clear();
  bool blank = true;
  for (const Expression& part : side.key) {
    const Value value = part.evaluate(event, arena);
    if (value.is(Kind::error)) {
      event.rejection = arena.make(expression_failed(part, value, {}, arena));
      return;
    }
    if (value.is_null()) return;
    blank = blank && value.is(Kind::string) && value.text().empty();
    append_key_part(key_, value, arena);
  }
  if (!blank) event.key = arena.copy(key_.view());
}

void Keyer::attach_time(const Expression& expression, Event& event, Timing& timing,
                        Batch& batch) const {
  Arena& arena = batch.arena;
  const Value value = expression.evaluate(event, arena);
  const auto time = to_epoch_millis(value);
  const auto reject = [&](const Rejection& why) { event.rejection = arena.make(why); };
  if (value.is_null()) {
    reject(make_rejection(arena, "missing-time", "{} is null", expression.text()));
  } else if (!time || *time < -furthest_time) {
    reject(expression_failed(expression, value, "an ISO 8601 time or epoch milliseconds", arena));
  } else if (*time > (step_.keying.event_clock ? batch.now + far_future : furthest_time)) {
    reject(make_rejection(arena, "future-time",
                          "{} is {}, far in the future; is its unit milliseconds?",
                          expression.text(), *time));
  } else {
    timing.time = *time;
  }
}

}  // namespace weir
