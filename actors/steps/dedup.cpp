#include "actors/steps/dedup.hpp"

#include <algorithm>

#include "messages/key.hpp"

namespace weir {
namespace {

enum Ports : size_t { out, duplicates, late };

constexpr size_t prefetch_distance = 8;
constexpr size_t stored_bytes_per_key = 20;

/// A tombstone has no fields, so it may lack a time and still make its key be forgotten.
bool needs_rejecting(const Event& event) {
  return event.rejection != nullptr && (event.key.empty() || !is_null(event.value));
}

}  // namespace

Dedup::Dedup(const JobPlan& plan, const Step& step, const ShardSetting& setting)
    : KeyedStep(plan, step, setting),
      spec_(std::get<DedupSpec>(step.spec)),
      seen_(setting.state_of(step.name), spec_.ttl, setting.memory),
      seed_(setting.head.seed) {}

void Dedup::cut(Cut& cut) {
  close_trials();
  // No event before the watermark is judged, so what expires by it changes no verdict.
  seen_.cut(step().keying.event_clock ? step_clock().watermark() : cut.head.clock, cut.state);
  step_clock().store(cut.head);
}

void Dedup::handle(Events events, Batch& batch) {
  if (batch.repeat) return judge_waiting(batch);
  judge_new(events, batch);
  if (step().keying.event_clock) step_clock().advance(batch.marks, batch.now);
}

void Dedup::judge_new(Events events, Batch& batch) {
  close_trials();
  items_.clear();
  for (Event* event : events) items_.push_back({event, fingerprint(event->key, seed_)});
  batch.output_bytes += items_.size() * stored_bytes_per_key;

  size_t prefetched = 0;
  for (uint32_t index = 0; index < items_.size(); ++index) {
    for (; prefetched < std::min(index + prefetch_distance, items_.size()); ++prefetched) {
      seen_.prefetch(items_[prefetched].key);
    }
    if (items_[index].event->key.empty() || needs_rejecting(*items_[index].event)) {
      take_keyless(items_[index].event, batch);
      continue;
    }
    const auto seen = seen_.find(items_[index].key);
    if (Item* first = seen ? on_trial(seen->entry) : nullptr) {
      (first->last == none ? first->next : items_[first->last].next) = index;
      first->last = index;
      batch.wants_repeat = true;
    } else {
      passes_on_trial(index, seen, batch);
    }
  }
}

void Dedup::judge_waiting(Batch& batch) {
  uint32_t order = 0;
  for (uint32_t index : close_trials()) {
    for (; index != none; index = items_[index].next) {
      items_[index].event->order = order++;
      if (passes_on_trial(index, seen_.find(items_[index].key), batch)) break;
    }
    if (index != none && items_[index].next != none) batch.wants_repeat = true;
  }
}

void Dedup::take_keyless(Event* event, Batch& batch) const {
  if (event->rejection == nullptr && (spec_.pass_missing_key || is_null(event->value))) {
    emit(batch, out, event);
  } else {
    reject_keyless(*event, batch);
  }
}

Dedup::Item* Dedup::on_trial(uint64_t entry) {
  if (trials_.empty() || entry < items_[trials_.front()].entry) return nullptr;
  const auto entry_of = [this](uint32_t index) { return items_[index].entry; };
  const auto found = std::ranges::lower_bound(trials_, entry, {}, entry_of);
  return found != trials_.end() && entry_of(*found) == entry ? &items_[*found] : nullptr;
}

bool Dedup::passes_on_trial(uint32_t index, const std::optional<SeenKeys::Sighting>& seen,
                            Batch& batch) {
  Item& item = items_[index];
  if (is_null(item.event->value)) {
    if (seen) seen_.forget(item.key);
    emit(batch, out, item.event);
    return false;
  }
  const bool event_clock = step().keying.event_clock;
  const Millis time = event_clock ? item.event->timing->time : batch.now;
  const bool is_late = event_clock && item.event->timing->is_late;
  const bool is_newest = !seen || time > seen->time;
  // A late event may be matched only with a key that clean-up could not yet have taken.
  if (seen && std::abs(time - seen->time) < spec_.ttl &&
      (!is_late || step_clock().watermark() - seen->time < spec_.ttl)) {
    if (spec_.renew && is_newest && !is_late) seen_.record(item.key, time);
    emit(batch, duplicates, item.event);
    return false;
  }
  if (is_late || !is_newest) {
    emit(batch, is_late ? late : out, item.event);
    return false;
  }
  item.entry = seen_.record(item.key, time);
  item.event->survived = &item.survived;
  trials_.push_back(index);
  emit(batch, out, item.event);
  return true;
}

/// Forgets the keys whose events did not survive. Returns the first item of each waiting queue.
std::vector<uint32_t> Dedup::close_trials() {
  std::vector<uint32_t> waiting;
  for (const uint32_t index : trials_) {
    const Item& item = items_[index];
    if (!item.survived) seen_.forget(item.key);
    if (item.next != none) waiting.push_back(item.next);
  }
  trials_.clear();
  return waiting;
}

}  // namespace weir
