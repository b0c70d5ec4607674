#include "state/keyed/due_queue.hpp"

#include <algorithm>

#include "state/codec.hpp"

namespace weir::keyed {
namespace {

using Due = DueQueue::Due;

constexpr size_t key_size = sizeof(Millis) + sizeof(uint64_t);

void append_key(Text auto& keys, Due due) {
  encode_all(keys, due.time, due.ticket);
}

Due due_of(std::string_view key) {
  const auto [time, ticket] = from_bytes<std::pair<Millis, uint64_t>>(key);
  return {time, ticket};
}

/// Reminders come in long sorted runs, which a merge sort gains from.
template <class Items, class Projection = std::identity>
void sort_if_needed(Items& items, Projection by = {}) {
  if (!std::ranges::is_sorted(items, {}, by)) std::ranges::stable_sort(items, {}, by);
}

}  // namespace

DueQueue::DueQueue(Cells& cells, size_t number, size_t memory)
    : cells_(cells),
      tree_(cells, {number + 1, 0}),
      cancelling_(tree_),
      size_(cells.manifest().queued.at(number)),
      max_cancelled_(memory / sizeof(Due)) {}

uint64_t DueQueue::push(Millis time, std::string_view subject) {
  const uint64_t ticket = cells_.manifest().next_number++;
  Reminder& added = pushed_.emplace_back();  // Copying a new one in would stall the CPU.
  added.due = {time, ticket};
  added.subject = subject.empty() ? "" : subjects_.copy(subject);
  earliest_pushed_ = std::min(earliest_pushed_, time);
  none_before_ = std::min(none_before_, time);
  return ticket;
}

void DueQueue::cancel(Due due) {
  if (!pushed_.empty() && due.ticket >= pushed_.front().due.ticket) {
    const auto ticket_of = [](const Reminder& reminder) { return reminder.due.ticket; };
    const auto found = std::ranges::lower_bound(pushed_, due.ticket, {}, ticket_of);
    if (found != pushed_.end()) found->subject = {};
    return;
  }
  cancelled_.push_back(due);
  erase_cancelled();
}

std::optional<DueQueue::Reminder> DueQueue::pop(Millis up_to) {
  while (none_before_ <= up_to && find_front(up_to)) {
    const Node leaf(front_);
    const Due due = due_of(leaf.key(popped_));
    if (earliest_pushed_ < due.time && earliest_pushed_ <= up_to) {
      store();
      continue;
    }
    none_before_ = std::min(due.time, earliest_pushed_);
    if (due.time > up_to) break;
    const std::string_view subject = leaf.value(popped_++);
    while (!to_erase_.empty() && to_erase_.front() < due) to_erase_.pop_front();
    if (to_erase_.empty() || to_erase_.front() != due) return Reminder{due, subject};
    to_erase_.pop_front();
  }
  return std::nullopt;
}

/// False if there is no reminder in the tree, and none that is due by `up_to` to put there.
bool DueQueue::find_front(Millis up_to) {
  if (popped_ < Node(front_).size()) return true;
  erase_popped();
  erase_cancelled();
  if (size_ == 0 && earliest_pushed_ <= up_to) store();
  cursor_.key.clear();
  if (size_ == 0 || !tree_.seek(cursor_)) return false;
  front_ = cells_.read(cursor_.leaf);
  shown_ = 0;
  return true;
}

std::optional<std::string_view> DueQueue::next_ahead() {
  constexpr uint32_t distance = 8;
  const Node leaf(front_);
  shown_ = std::max(shown_, popped_);
  if (shown_ >= std::min(popped_ + distance, leaf.size())) return std::nullopt;
  return leaf.value(shown_++);
}

void DueQueue::store() {
  erase_popped();
  std::erase_if(pushed_, [](const Reminder& each) { return each.subject.data() == nullptr; });
  sort_if_needed(pushed_, &Reminder::due);
  TextBuffer keys;
  keys.resize(pushed_.size() * key_size);  // So that its bytes never move.
  keys.clear();
  std::vector<Node::Entry> entries;
  entries.reserve(pushed_.size());
  for (const auto& [due, subject] : pushed_) {
    append_key(keys, due);
    entries.push_back({keys.view().substr(keys.size() - key_size), subject});
  }
  tree_.insert_sorted(entries);
  size_ += entries.size();
  pushed_ = std::vector<Reminder>();
  subjects_ = {};
  earliest_pushed_ = forever;
}

/// It also drops the copy of the first leaf, so call it before any other change to the tree.
void DueQueue::erase_popped() {
  front_.clear();
  cursor_.key.clear();
  if (popped_ > 0 && tree_.seek(cursor_)) tree_.erase_found(popped_);
  size_ -= std::exchange(popped_, 0);
}

void DueQueue::erase_cancelled() {
  while (cancelled_.size() + to_erase_.size() > std::min(max_cancelled_, size_ / 2)) {
    erase_popped();
    if (to_erase_.empty()) {
      to_erase_.swap(cancelled_);
      sort_if_needed(to_erase_);
    }
    append_key(cursor_.key, to_erase_.front());
    uint32_t count = 0;
    if (cancelling_.seek(cursor_)) {
      const Node leaf(cells_.read(cursor_.leaf));
      while (count < to_erase_.size() && cursor_.index + count < leaf.size() &&
             due_of(leaf.key(cursor_.index + count)) == to_erase_[count])
        ++count;
    }
    if (count > 0) cancelling_.erase_found(count);
    size_ -= count;
    to_erase_.erase(to_erase_.begin(), to_erase_.begin() + std::max(count, 1U));
  }
}

}  // namespace weir::keyed
