#include "actors/steps/waiting_events.hpp"

#include "actors/api/varint.hpp"

namespace weir {
namespace {

constexpr size_t chunk_bytes = 24 << 10;

void append_item(std::string& chunk, WaitingEvents::Item item) {
  put_short_text(chunk, item.key);
  put_short_text(chunk, item.packed);
}

}  // namespace

WaitingEvents::WaitingEvents(KeyedStore& store) : store_(store), chunks_(store, "waiting") {
  store_.select("");
  if (const auto last = chunks_.last_key()) {
    first_ = first_place().first;
    end_ = last->first + 1;
  }
}

WaitingEvents::Place WaitingEvents::first_place() {
  store_.select("");
  return chunks_.first_key().value();
}

bool WaitingEvents::is_due(Millis table_read_until) {
  return first_ < end_ && first_place().second <= table_read_until;
}

void WaitingEvents::add(Item item, Millis due) {
  append_item(open_, item);
  open_due_ = std::max(open_due_, due);
  if (open_.size() >= chunk_bytes) store_added();
}

void WaitingEvents::store_added() {
  if (open_.empty()) return;
  store_.select("");
  chunks_.put({end_++, std::exchange(open_due_, never)}, open_);
  open_.clear();
}

const std::vector<WaitingEvents::Item>& WaitingEvents::peek(Arena& arena) {
  peeked_.clear();
  for (ByteReader in(arena.copy(chunks_.get(first_place()).value())); !in.done();)
    peeked_.push_back({get_short_text(in), get_short_text(in)});
  return peeked_;
}

void WaitingEvents::remove(size_t count) {
  const Place place = first_place();
  if (count == peeked_.size()) {
    ++first_;
    return chunks_.erase(place);
  }
  std::string rest;
  for (const Item& item : std::span(peeked_).subspan(count)) append_item(rest, item);
  chunks_.put(place, rest);
}

void WaitingEvents::hold_back(std::vector<TimeMark>& marks, const JobPlan& plan) {
  for (TimeMark& mark : marks) {
    if (mark.complete_until == never || !plan.steps[plan.ports[mark.inlet].step].elsewhere)
      continue;
    HeldMarks& held = held_marks_[{mark.inlet, mark.range->input}];
    held.range.input = mark.range->input;
    if (held.marks.size() == 2) held.marks.pop_back();
    held.marks.push_back({end_, std::exchange(mark.complete_until, never)});
  }
  for (auto& [subject, held] : held_marks_) {
    while (!held.marks.empty() && held.marks.front().behind_chunks <= first_) {
      marks.push_back({&held.range, subject.first, never, held.marks.front().complete_until});
      held.marks.erase(held.marks.begin());
    }
  }
}

}  // namespace weir
