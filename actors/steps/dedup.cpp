#include "actors/steps/dedup.hpp"

#include <algorithm>

#include "actors/steps/prefetch_events.hpp"
#include "messages/bytes.hpp"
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

void Dedup::answer(KeyQuestion& question) {
  close_trials();
  const Fingerprint key = fingerprint(question.key, seed_);
  if (const auto seen = seen_.find(key)) question.answer.recorded = seen->time;
  if (step().keying.event_clock) question.answer.now = step_clock().watermark();
  if (question.forget) seen_.forget(key);
}

void Dedup::handle(Events events, Batch& batch) {
  if (batch.repeat) return judge_waiting(batch);
  judge_new(events, batch);
  if (step().keying.event_clock) step_clock().advance(batch.marks, batch.now);
}

void Dedup::judge_new(Events events, Batch& batch) {
  close_trials();
  items_.clear();
  for (size_t index = 0; index < events.size(); ++index) {
    prefetch_events(events, index);
    Item& item = items_.emplace_back();
    item.event = events[index];
    item.key = fingerprint(item.event->key, seed_);
  }
  batch.output_bytes += items_.size() * stored_bytes_per_key * (compares() ? 2 : 1);
  for (Item& item : compares() ? std::span(items_) : std::span<Item>())
    item.compared = compared_value(*item.event, batch.arena);

  size_t prefetched = 0;
  for (uint32_t index = 0; index < items_.size(); ++index) {
    for (; prefetched < std::min(index + prefetch_distance, items_.size()); ++prefetched) {
      seen_.prefetch(items_[prefetched].key);
      if (compares()) seen_.prefetch(items_[prefetched].compared);
    }
    if (items_[index].event->key.empty() || needs_rejecting(*items_[index].event)) {
      take_keyless(items_[index].event, batch);
      continue;
    }
    const Found found = find(items_[index], batch);
    if (Item* first = ahead_of(items_[index], found)) {
      (first->last == none ? first->next : items_[first->last].next) = index;
      first->last = index;
      batch.wants_repeat = true;
    } else {
      passes_on_trial(index, found, batch);
    }
  }
}

/// Gives the event a rejection if an expression fails.
Fingerprint Dedup::compared_value(Event& event, Arena& arena) {
  if (event.key.empty() || is_null(event.value)) return {};
  compared_ = event.key;
  ByteWriter(compared_).put('v', spec_.compare_meaning);
  for (const Expression& part : spec_.compare) {
    const Value value = part.evaluate(event, arena);
    if (value.is(Kind::error))
      event.rejection = arena.make(expression_failed(part, value, {}, arena));
    append_key_part(compared_, value, arena);
  }
  return fingerprint(compared_, seed_);
}

void Dedup::judge_waiting(Batch& batch) {
  uint32_t order = 0;
  for (uint32_t index : close_trials()) {
    for (; index != none; index = items_[index].next) {
      items_[index].event->order = order++;
      if (passes_on_trial(index, find(items_[index], batch), batch)) break;
    }
    if (index != none && items_[index].next != none) batch.wants_repeat = true;
  }
}

void Dedup::take_keyless(Event* event, Batch& batch) const {
  // With `compare`, such a tombstone would overtake its row and not forget it.
  const bool passes = spec_.pass_missing_key || (is_null(event->value) && !compares());
  if (event->rejection == nullptr && passes) {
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

/// The item on trial that this one must wait behind.
Dedup::Item* Dedup::ahead_of(const Item& item, const Found& found) {
  if (compares()) {
    const uint32_t* index = changing_.find(item.key);
    return index != nullptr ? &items_[*index] : nullptr;
  }
  Item* first = found.newest ? on_trial(found.newest->entry) : nullptr;
  return first == nullptr && found.match ? on_trial(found.match->entry) : first;
}

Millis Dedup::time_of(const Item& item, const Batch& batch) const {
  return step().keying.event_clock ? item.event->timing->time : batch.now;
}

Fingerprint Dedup::period_key(const Item& item, Millis time) const {
  const Millis period = time / spec_.ttl - (time % spec_.ttl < 0 ? 1 : 0);
  std::string key(item.event->key);
  ByteWriter(key).put('p', period);
  return fingerprint(key, seed_);
}

Dedup::Found Dedup::find(const Item& item, const Batch& batch) {
  Found found{seen_.find(item.key)};
  if (!found.newest || is_null(item.event->value)) return found;
  const Millis time = time_of(item, batch);
  const auto matches = [&](const auto& seen) {
    return seen && std::abs(time - seen->time) < spec_.ttl;
  };
  if (compares()) {
    const auto value = matches(found.newest) ? seen_.find(item.compared) : std::nullopt;
    if (value && value->entry > found.newest->entry) found.match = found.newest;
  } else if (matches(found.newest)) {
    found.match = found.newest;
  } else if (time < found.newest->time) {
    for (const Millis nearby : {time, time - spec_.ttl, time + spec_.ttl}) {
      if (const auto seen = seen_.find(period_key(item, nearby)); matches(seen)) found.match = seen;
    }
  }
  return found;
}

uint64_t Dedup::record_newest(const Item& item, Millis time, const Found& found) {
  if (step().keying.event_clock && found.newest &&
      step_clock().watermark() - found.newest->time < spec_.ttl) {
    const Fingerprint older = period_key(item, found.newest->time);
    if (older != period_key(item, time)) seen_.record(older, found.newest->time);
  }
  const uint64_t entry = seen_.record(item.key, time);
  if (compares()) seen_.record(item.compared, time);
  return entry;
}

bool Dedup::passes_on_trial(uint32_t index, const Found& found, Batch& batch) {
  Item& item = items_[index];
  if (is_null(item.event->value)) {
    if (found.newest) seen_.forget(item.key);
    emit(batch, out, item.event);
    return false;
  }
  const Millis time = time_of(item, batch);
  const bool is_late = step().keying.event_clock && item.event->timing->is_late;
  const bool is_newest = !found.newest || time > found.newest->time;
  // A late event may be matched only with a time that clean-up could not yet have taken.
  if (found.match && (!is_late || step_clock().watermark() - found.match->time < spec_.ttl)) {
    if (spec_.renew && is_newest && !is_late) record_newest(item, time, found);
    emit(batch, duplicates, item.event);
    return false;
  }
  if (is_late) {
    emit(batch, late, item.event);
    return false;
  }
  if (compares()) {
    changing_.insert(item.key, index);
    changing_at_ = time;
  } else {
    if (is_newest && found.newest) item.superseded = found.newest->time;
    item.recorded = is_newest ? item.key : period_key(item, time);
    item.entry = is_newest ? record_newest(item, time, found) : seen_.record(item.recorded, time);
  }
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
    if (compares()) {
      changing_.erase(item.key);
      if (item.survived) record_newest(item, changing_at_, {});
    } else if (!item.survived) {
      item.superseded == never ? seen_.forget(item.recorded)
                               : void(seen_.record(item.recorded, item.superseded));
    }
    if (item.next != none) waiting.push_back(item.next);
  }
  trials_.clear();
  return waiting;
}

}  // namespace weir
