#pragma once

// A generation's index is two parallel tables of 16-bit slots. A tag is a piece of a key's
// fingerprint, and the locator in the same slot is the page that holds the key's newest entry.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "messages/key.hpp"

namespace weir {

/// One cache line of slots. Tags fill it from the front; zero is an empty slot.
struct alignas(64) Bucket {
  static constexpr uint32_t width = 32;

  bool holds(uint16_t tag) const {
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(matches(tag));
    return (halves[0] | halves[1]) != 0;
  }

  /// A bit for each slot that holds `tag`.
  uint32_t slots_with(uint16_t tag) const {
    constexpr Lanes bits{1, 2, 4, 8, 16, 32, 64, 128};
    uint32_t found = 0;
    for (uint32_t shift = 0; const Lanes row : std::bit_cast<std::array<Lanes, 4>>(slots)) {
      found |= sum_of((row == static_cast<int16_t>(tag)) & bits) << shift;
      shift += 8;
    }
    return found;
  }

  uint32_t used() const { return width - sum_of(matches(0)); }

  bool full() const { return slots.back() != 0; }

  std::array<uint16_t, width> slots;

 private:
  using Lanes = int16_t __attribute__((vector_size(16)));

  static uint32_t sum_of(Lanes lanes) {
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(lanes);
    // The product's top lane is the sum of all four.
    return static_cast<uint32_t>(((halves[0] + halves[1]) * 0x0001000100010001) >> 48);
  }

  /// How many slots of each lane hold `tag`. Plain loops are not reliably vectorised.
  Lanes matches(uint16_t tag) const {
    const auto rows = std::bit_cast<std::array<Lanes, 4>>(slots);
    const auto wanted = static_cast<int16_t>(tag);
    return -((rows[0] == wanted) + (rows[1] == wanted) + (rows[2] == wanted) + (rows[3] == wanted));
  }
};

/// The unit of storage. A full bucket overflows into the next one of its chunk, so a lookup needs
/// one chunk only.
struct IndexChunk {
  static constexpr uint32_t width = 64;
  /// Keys for each chunk of an index that counts as full. More would make probes long.
  static constexpr uint32_t planned_keys = 26 * width;

  std::array<Bucket, width> buckets;
};

/// Where the search for a key starts, and what it looks for.
struct Home {
  Home(Fingerprint key, uint32_t chunks)
      : tag(std::max<uint16_t>(static_cast<uint16_t>(key.high), 1)) {
    const auto place = static_cast<uint32_t>(((key.low >> 32) * chunks * IndexChunk::width) >> 32);
    chunk = place / IndexChunk::width;
    bucket = place % IndexChunk::width;
  }

  uint32_t bucket_after(uint32_t steps) const { return (bucket + steps) % IndexChunk::width; }

  uint16_t tag;
  uint32_t chunk;
  uint32_t bucket;
};

}  // namespace weir
