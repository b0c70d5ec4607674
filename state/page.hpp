#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "messages/key.hpp"
#include "messages/time.hpp"

namespace weir {

static_assert(std::endian::native == std::endian::little,
              "pages and index chunks are stored as they lie in memory");

/// Up to 128 sightings of keys, in arrival order.
class Page {
 public:
  static constexpr uint32_t capacity = 128;

  struct Entry {
    Fingerprint key;
    std::optional<Millis> time;  ///< None says that the key is forgotten.
  };

  /// Throws FormatError.
  static Page decode(std::string_view bytes);
  /// Appends, as a page of their own, the entries from `first` on.
  void encode(std::string& out, uint32_t first = 0) const;

  uint32_t size() const { return size_; }
  bool full() const { return size_ == capacity; }

  /// False if the entry's time is too far from the page's first.
  bool reaches(const Entry& entry) const {
    int32_t offset = 0;
    return !entry.time || !has_base_ ||
           (!__builtin_sub_overflow(*entry.time, base_, &offset) && offset != forgotten);
  }

  void append(const Entry& entry) {
    if (entry.time && !has_base_) {
      base_ = *entry.time;
      has_base_ = true;
    }
    low_[size_] = entry.key.low;
    high_[size_] = entry.key.high;
    offset_[size_++] = entry.time ? static_cast<int32_t>(*entry.time - base_) : forgotten;
  }

  Entry operator[](uint32_t index) const {
    Entry entry{{low_[index], high_[index]}};
    if (offset_[index] != forgotten) entry.time = base_ + offset_[index];
    return entry;
  }

  /// The index of the key's last entry.
  std::optional<uint32_t> find(Fingerprint key) const {
    // A page is seldom in the CPU's cache, and this makes its misses overlap.
    constexpr uint32_t per_line = 64 / sizeof(uint64_t);
    for (uint32_t index = 0; index < capacity; index += per_line) __builtin_prefetch(&low_[index]);
    for (uint32_t index = size_; index-- > 0;) {
      if (low_[index] == key.low && high_[index] == key.high) return index;
    }
    return std::nullopt;
  }

 private:
  static constexpr int32_t forgotten = std::numeric_limits<int32_t>::min();

  Millis base_ = 0;
  bool has_base_ = false;
  uint32_t size_ = 0;
  std::array<uint64_t, capacity> low_;
  std::array<uint64_t, capacity> high_;
  std::array<int32_t, capacity> offset_;
};

}  // namespace weir
