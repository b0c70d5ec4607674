#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "messages/key.hpp"

namespace weir::keyed {

/// Names a cell: a key's fingerprint, or a number in `low`. It is never all zero.
using CellId = Fingerprint;

/// A hash table in one array, so that its memory is known and a lookup is one cache miss.
template <class Value>
class CellTable {
  struct Slot {
    CellId id;
    Value value{};
  };

 public:
  CellTable() = default;
  explicit CellTable(size_t capacity) { resize(slots_for(capacity)); }

  /// Lets it stop growing at `bytes`, unless it must hold more. Returns how many values that is.
  size_t aim_at_memory(size_t bytes) {
    aimed_slots_ = std::max(bytes / sizeof(Slot), min_slots);
    return capacity_of(aimed_slots_);
  }

  size_t size() const { return size_; }
  size_t capacity() const { return capacity_of(slots_.size()); }
  size_t memory() const { return slots_.size() * sizeof(Slot); }

  /// Inlined by force, or GCC drops the call as having no effect.
  [[gnu::always_inline]] void prefetch(CellId id) const {
    __builtin_prefetch(&slots_[home(id)]);
    __builtin_prefetch(&slots_[wrap(home(id) + 2)]);
  }

  Value* find(CellId id) {
    Slot& slot = slots_[place(id)];
    return slot.id == id ? &slot.value : nullptr;
  }

  /// The id must be new.
  void insert(CellId id, Value value) {
    if (size_ == capacity()) resize(grown(slots_.size()));
    slots_[place(id)] = {id, value};
    ++size_;
  }

  /// The id must be present. Later slots move up, so that no search ends early.
  void erase(CellId id) {
    size_t hole = place(id);
    for (size_t at = wrap(hole + 1); slots_[at].id != CellId{}; at = wrap(at + 1)) {
      if (distance(home(slots_[at].id), at) < distance(hole, at)) continue;
      slots_[hole] = slots_[at];
      hole = at;
    }
    slots_[hole] = {};
    --size_;
  }

  void shrink_to_fit() { resize(slots_for(size_)); }

 private:
  static constexpr size_t min_slots = 16;

  static size_t capacity_of(size_t slots) { return slots / 4 * 3; }
  size_t grown(size_t slots) const {
    return slots < aimed_slots_ ? std::min(2 * slots, aimed_slots_) : 2 * slots;
  }
  size_t slots_for(size_t capacity) const {
    size_t slots = min_slots;
    while (capacity_of(slots) < capacity) slots = grown(slots);
    return slots;
  }

  size_t wrap(size_t at) const { return at >= count_ ? at - count_ : at; }
  size_t distance(size_t from, size_t to) const { return wrap(to + count_ - from); }
  /// Ids keep their order in a table of any size, so resizing runs through both tables once.
  size_t home(CellId id) const {
    return ((id.low + (id.high << 20)) * 0x9E3779B97F4A7C15 >> 32) * count_ >> 32;
  }

  size_t place(CellId id) const {
    size_t at = home(id);
    while (slots_[at].id != id && slots_[at].id != CellId{}) at = wrap(at + 1);
    return at;
  }

  void resize(size_t slots) {
    count_ = slots;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots))) {
      if (slot.id != CellId{}) slots_[place(slot.id)] = slot;
    }
  }

  std::vector<Slot> slots_{min_slots};
  size_t count_ = min_slots;  ///< Of slots. Asking the vector would take a division.
  size_t aimed_slots_ = 0;
  size_t size_ = 0;
};

}  // namespace weir::keyed
