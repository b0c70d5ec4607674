#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "messages/time.hpp"
#include "state/index_chunk.hpp"
#include "state/page.hpp"

namespace weir {

/// What is known of a generation without reading its pages.
struct GenerationInfo {
  static constexpr uint32_t max_pages = 1 << 16;  ///< What a locator can name.
  static constexpr uint32_t max_chunks = max_pages * Page::capacity / IndexChunk::planned_keys;

  uint32_t chunks = 0;  ///< The size of its index.
  uint32_t pages = 0;   ///< Closed ones.
  uint8_t tail = 0;     ///< Entries in the open page.
  bool sealed = false;
  uint32_t keys = 0;
  /// Of its keys and their pages. It tells this generation's index from a leftover one.
  uint64_t digest = 0;
  Millis newest = std::numeric_limits<Millis>::min();
  Millis started = forever;  ///< The time of the first cut that saw it.

  bool operator==(const GenerationInfo&) const = default;
};

/// An expired generation whose first `pages` pages are still in the changelog.
struct ExpiredPages {
  uint64_t generation = 0;
  uint32_t pages = 0;
};

/// The one record that says which of a dedup step's other records count.
struct Catalog {
  /// Throws FormatError.
  static Catalog decode(std::string_view bytes);
  std::string encode() const;

  uint64_t first = 0;  ///< The number of the oldest generation; the others follow on.
  std::vector<GenerationInfo> generations;
  std::deque<ExpiredPages> expired;
};

}  // namespace weir
