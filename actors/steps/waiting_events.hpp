#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "messages/batch.hpp"
#include "state/states.hpp"

namespace weir {

/// The left events of one shard that wait for a table, in order of arrival.
///
/// They wait in state, so their input is committed, and gives its credit back, like any other.
/// Holding the source up instead would stop the table too, which it also reads. They lie in chunks
/// under the empty key, so every call selects that key.
class WaitingEvents {
 public:
  struct Item {
    std::string_view key;
    std::string_view packed;
  };

  explicit WaitingEvents(KeyedStore& store);

  bool empty() const { return first_ == end_ && open_.empty(); }
  /// Whether the first may go, now that the table is read to where it ended at `table_read_until`.
  bool is_due(Millis table_read_until);

  /// Call `store_added` after the last.
  void add(Item item, Millis due);
  void store_added();

  /// The first few, with their bytes in `arena`. Then say how many of them are dealt with.
  const std::vector<Item>& peek(Arena& arena);
  void remove(size_t count);

  /// Keeps a later stage from hearing that an input is read until the events that came before
  /// those words have gone on. It would take the input for idle, and then those events for late.
  void hold_back(std::vector<TimeMark>& marks, const JobPlan& plan);

 private:
  /// A chunk's number, and the latest time that its events wait for.
  using Place = std::pair<uint64_t, Millis>;

  struct HeldMarks {
    struct Mark {
      uint64_t behind_chunks;
      Millis complete_until;
    };

    Range range;
    std::vector<Mark> marks;  ///< The oldest and the newest.
  };

  Place first_place();

  KeyedStore& store_;
  MapState<Place, std::string_view> chunks_;
  uint64_t first_ = 0;
  uint64_t end_ = 0;
  std::string open_;
  Millis open_due_ = never;
  std::vector<Item> peeked_;
  std::map<std::pair<PortId, Input>, HeldMarks> held_marks_;
};

}  // namespace weir
