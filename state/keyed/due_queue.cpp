#include "state/keyed/due_queue.hpp"

#include <algorithm>

#include "state/codec.hpp"

namespace weir::keyed {

DueQueue::DueQueue(Cells& cells, size_t number, size_t memory)
    : cells_(cells),
      tree_(cells, {number + 1, 0}),
      cancelling_(tree_),
      size_(cells.manifest().queued.at(number)),
      max_cancelled_(memory / sizeof(Due)) {}

uint64_t DueQueue::push(Millis time, std::string_view subject) {
  const uint64_t ticket = cells_.manifest().next_number++;
  tree_.put(key_of({time, ticket}), subject);
  ++size_;
  none_before_ = std::min(none_before_, time);
  return ticket;
}

void DueQueue::cancel(Due due) {
  cancelled_.push_back(due);
  drop_cancelled();
}

std::optional<DueQueue::Due> DueQueue::pop(Millis up_to, std::string& subject) {
  while (size_ > 0 && none_before_ <= up_to) {
    first_.key.clear();
    if (!tree_.seek(first_)) break;
    const auto [time, ticket] = from_bytes<std::pair<Millis, uint64_t>>(first_.key);
    const Due due{time, ticket};
    none_before_ = time;
    if (time > up_to) break;
    while (!to_erase_.empty() && to_erase_.front() < due) to_erase_.pop_front();
    subject = first_.value;
    tree_.erase_found();
    --size_;
    if (to_erase_.empty() || to_erase_.front() != due) {
      drop_cancelled();
      return due;
    }
    to_erase_.pop_front();
  }
  return std::nullopt;
}

Node DueQueue::newly_ahead() {
  const bool is_new = std::exchange(shown_ahead_, first_.leaf) != first_.leaf;
  const Node node(is_new ? cells_.read(first_.leaf) : "");
  return node.is_branch() ? Node("") : node;
}

std::string_view DueQueue::key_of(Due due) {
  return to_bytes(key_, std::pair(due.time, due.ticket));
}

void DueQueue::drop_cancelled() {
  while (cancelled_.size() + to_erase_.size() > std::min(max_cancelled_, size_ / 2)) {
    if (to_erase_.empty()) {
      to_erase_.swap(cancelled_);
      std::ranges::sort(to_erase_);
    }
    if (cancelling_.get(key_of(to_erase_.front()))) {
      cancelling_.erase_found();
      --size_;
    }
    to_erase_.pop_front();
  }
}

}  // namespace weir::keyed
