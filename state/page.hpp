#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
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
    marks_[size_] = mark_of(entry.key.low);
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
    for (size_t end = size_; const void* found = memrchr(marks_.data(), mark_of(key.low), end);) {
      end = static_cast<size_t>(static_cast<const uint8_t*>(found) - marks_.data());
      if (Fingerprint{low_[end], high_[end]} == key) return static_cast<uint32_t>(end);
    }
    return std::nullopt;
  }

 private:
  static constexpr int32_t forgotten = std::numeric_limits<int32_t>::min();

  static uint8_t mark_of(uint64_t low) { return static_cast<uint8_t>(low); }

  Millis base_ = 0;
  bool has_base_ = false;
  uint32_t size_ = 0;
  /// A byte of each key. A page is seldom in the CPU's cache, and these spare a search most of it.
  std::array<uint8_t, capacity> marks_;
  std::array<uint64_t, capacity> low_;
  std::array<uint64_t, capacity> high_;
  std::array<int32_t, capacity> offset_;
};

}  // namespace weir
