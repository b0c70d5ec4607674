#include "state/keyed/due_queue.hpp"

#include <algorithm>

#include "state/codec.hpp"

namespace weir::keyed {

DueQueue::DueQueue(Cells& cells, size_t number, size_t memory)
    : manifest_(cells.manifest()),
      tree_(cells, {number + 1, 0}),
      size_(manifest_.queued.at(number)),
      max_cancelled_(memory / 2 / sizeof(Due)) {}

uint64_t DueQueue::push(Millis time, std::string_view subject) {
  const uint64_t ticket = manifest_.next_number++;
  tree_.put(key_of({time, ticket}), subject);
  ++size_;
  none_before_ = std::min(none_before_, time);
  return ticket;
}

void DueQueue::cancel(Due due) {
  cancelled_.push(due);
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
    subject = first_.value;
    tree_.erase_found();
    --size_;
    if (cancelled_.empty() || cancelled_.top() != due) {
      drop_cancelled();
      return due;
    }
    cancelled_.pop();
  }
  return std::nullopt;
}

std::string_view DueQueue::key_of(Due due) {
  return to_bytes(key_, std::pair(due.time, due.ticket));
}

void DueQueue::drop_cancelled() {
  for (; cancelled_.size() > std::min(max_cancelled_, size_ / 2); cancelled_.pop()) {
    tree_.erase(key_of(cancelled_.top()));
    --size_;
  }
}

}  // namespace weir::keyed
