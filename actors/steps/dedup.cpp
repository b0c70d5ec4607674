#include "actors/steps/dedup.hpp"

#include <algorithm>

#include "messages/key.hpp"

namespace weir {
namespace {

enum Ports : size_t { out, duplicates };

constexpr size_t prefetch_distance = 8;
constexpr size_t stored_bytes_per_key = 20;

}  // namespace

Dedup::Dedup(const JobPlan& plan, const Step& step, StateReader state, uint64_t seed, size_t memory)
    : StepOperator(plan, step),
      spec_(std::get<DedupSpec>(step.spec)),
      seen_(std::move(state), spec_.ttl, memory),
      seed_(seed) {}

void Dedup::cut(Cut& cut) {
  close_trials();
  seen_.cut(cut.head.clock, cut.state);
}

void Dedup::process(Events events, Batch& batch) {
  if (batch.repeat) {
    judge_waiting(batch);
  } else {
    judge_new(events, batch);
  }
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
    if (items_[index].event->key.empty()) {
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
  for (uint32_t index : close_trials()) {
    while (index != none && !passes_on_trial(index, seen_.find(items_[index].key), batch)) {
      index = items_[index].next;
    }
    if (index != none && items_[index].next != none) batch.wants_repeat = true;
  }
}

void Dedup::take_keyless(Event* event, Batch& batch) const {
  if (event->rejection != nullptr) {
    dead_letter(batch, *event, *event->rejection);
  } else if (spec_.pass_missing_key || is_null(event->value)) {
    emit(batch, out, event);
  } else {
    dead_letter(batch, *event, {"missing-key", "a part of the key is null, or all of it is empty"});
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
  if (seen && batch.now - seen->time < spec_.ttl) {
    if (spec_.renew && seen->time != batch.now) seen_.record(item.key, batch.now);
    emit(batch, duplicates, item.event);
    return false;
  }
  item.entry = seen_.record(item.key, batch.now);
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
