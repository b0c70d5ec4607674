#pragma once

#include <deque>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "state/keyed/tree.hpp"

namespace weir::keyed {

/// Reminders in order of time, across keys. One that is popped may have been cancelled, so its
/// subject must hold the ticket too, and decides.
class DueQueue {
 public:
  struct Due {
    Millis time = 0;
    uint64_t ticket = 0;  ///< Greater for every later reminder.

    auto operator<=>(const Due&) const = default;
  };

  /// `number` is below Manifest::queues.
  DueQueue(Cells& cells, size_t number, size_t memory);

  /// Returns the ticket.
  uint64_t push(Millis time, std::string_view subject);
  void cancel(Due due);
  std::optional<Due> pop(Millis up_to, std::string& subject);
  /// After a pop, the next reminders, whose values are their subjects. For prefetching, so it is
  /// empty if the last call gave these already.
  Node newly_ahead();

 private:
  std::string_view key_of(Due due);
  void drop_cancelled();

  Cells& cells_;
  Tree tree_;
  Tree cancelling_;  ///< The same tree, with a shortcut of its own.
  uint64_t& size_;
  Millis none_before_ = std::numeric_limits<Millis>::min();
  // Erasing each cancelled one at once would rewrite a leaf for it. In order, they share one.
  std::deque<Due> cancelled_;
  std::deque<Due> to_erase_;  ///< Earlier ones, sorted.
  size_t max_cancelled_;
  std::string key_;
  Tree::Cursor first_;
  CellId shown_ahead_;
};

}  // namespace weir::keyed
