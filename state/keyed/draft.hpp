#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "messages/arena.hpp"

namespace weir::keyed {

/// The bytes of a cell that is being changed. They lie in an arena that goes with the cut, because
/// a call of malloc for each cell would cost as much as the change.
class Draft {
 public:
  struct Memory {
    Arena arena;
    std::span<char> spare;  ///< What the last emptied draft had.
  };

  explicit Draft(Memory& memory) : memory_(&memory) {}

  std::string_view view() const { return {room_.data(), size_}; }
  char* data() { return room_.data(); }
  size_t size() const { return size_; }

  /// Added bytes are unspecified.
  void resize(size_t size) {
    if (size > room_.size()) grow(size);
    if (size == 0 && !room_.empty()) memory_->spare = std::exchange(room_, {});
    size_ = size;
  }

  void assign(std::string_view bytes) {
    resize(bytes.size());
    bytes.copy(data(), size_);
  }

 private:
  void grow(size_t size) {
    constexpr size_t room_to_grow = 256;
    const size_t wanted = std::max(size + room_to_grow, 2 * room_.size());
    const std::span<char> room = memory_->spare.size() >= size
                                     ? std::exchange(memory_->spare, {})
                                     : std::span(memory_->arena.allocate(wanted), wanted);
    view().copy(room.data(), size_);
    room_ = room;
  }

  Memory* memory_;
  std::span<char> room_;
  size_t size_ = 0;
};

}  // namespace weir::keyed
