#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "state/state_reader.hpp"

namespace weir::keyed {

/// The one record that says which of a keyed store's other records count.
struct Manifest {
  /// The two time domains, then expiries.
  static constexpr size_t queues = 3;

  /// A new one, with a random seed, if none is stored.
  static Manifest load(const StateReader& reader);
  std::string encode() const;

  uint64_t seed = 0;                  ///< Of key fingerprints, so that input cannot aim at one.
  uint64_t next_number = queues + 1;  ///< For cells and tickets. The queues' roots come first.
  std::array<uint64_t, queues> queued{};
  uint64_t shelved = 0;

  // Page numbers, in rising order.
  uint64_t first_logged = 0;     ///< Older ones are deleted from the changelog.
  uint64_t first_untrimmed = 0;  ///< Older ones are due for that.
  uint64_t first_page = 0;       ///< Older ones are retired: they no longer count.
  uint64_t end_page = 0;
  uint64_t untrimmed_bytes = 0;  ///< Of retired pages.
};

}  // namespace weir::keyed
