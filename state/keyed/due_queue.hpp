#pragma once

#include <deque>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "state/keyed/tree.hpp"

namespace weir::keyed {

/// Reminders in order of time, across keys. One that is popped may have been cancelled, so its
/// subject must hold the ticket too, and decides.
///
/// Each change to its tree rewrites a leaf, so pushes, pops and cancellations all wait in RAM, and
/// reach the tree in runs.
class DueQueue {
 public:
  struct Due {
    Millis time = 0;
    uint64_t ticket = 0;  ///< Greater for every later reminder.

    auto operator<=>(const Due&) const = default;
  };

  struct Reminder {
    Due due;
    std::string_view subject;
  };

  /// `number` is below Manifest::queues.
  DueQueue(Cells& cells, size_t number, size_t memory);

  /// Returns the ticket. It does not use the cells.
  uint64_t push(Millis time, std::string_view subject);
  void cancel(Due due);
  /// The subject lasts until the next call.
  std::optional<Reminder> pop(Millis up_to);
  /// After a pop, the subjects of the next few reminders, each once. It is for prefetching.
  std::optional<std::string_view> next_ahead();

  /// The memory of what has yet to reach the cells.
  size_t unstored_bytes() const { return subjects_.bytes() + pushed_.size() * sizeof(Reminder); }
  /// Call it before each cut.
  void store();

 private:
  bool find_front(Millis up_to);
  void erase_popped();
  void erase_cancelled();

  Cells& cells_;
  Tree tree_;
  Tree cancelling_;  ///< The same tree, with a shortcut of its own.
  uint64_t& size_;   ///< Of the tree.
  Tree::Cursor cursor_;
  Millis none_before_ = std::numeric_limits<Millis>::min();

  std::vector<Reminder> pushed_;  ///< By ticket. One that was cancelled has a null subject.
  Arena subjects_;
  Millis earliest_pushed_ = forever;

  std::string front_;  ///< A copy of the tree's first leaf, or empty.
  uint32_t popped_ = 0;
  uint32_t shown_ = 0;

  std::deque<Due> cancelled_;
  std::deque<Due> to_erase_;  ///< Earlier ones, sorted.
  size_t max_cancelled_;
};

}  // namespace weir::keyed
