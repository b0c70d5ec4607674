#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <queue>
#include <string>
#include <string_view>
#include <utility>

#include "state/keyed/tree.hpp"

namespace weir::keyed {

/// Reminders in order of time, across keys. One that is popped may have been cancelled before a
/// restart, so its subject must hold the ticket too, and decides.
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

 private:
  std::string_view key_of(Due due);
  void drop_cancelled();

  Manifest& manifest_;
  Tree tree_;
  uint64_t& size_;
  Millis none_before_ = std::numeric_limits<Millis>::min();
  /// Still in the tree. Erasing each at once would rewrite a leaf for it; in order, they share one.
  std::priority_queue<Due, std::vector<Due>, std::greater<>> cancelled_;
  size_t max_cancelled_;
  std::string key_;
  Tree::Cursor first_;
};

}  // namespace weir::keyed
