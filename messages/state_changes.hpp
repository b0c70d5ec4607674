#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/shared_bytes.hpp"
#include "messages/time.hpp"

namespace weir {

/// One write to a shard's state. The changelog and the local store hold the same keys and values.
struct StateRecord {
  std::string key;
  std::optional<SharedBytes> value;  ///< None deletes the key.
  bool is_withheld = false;          ///< From the local store, for now.
};

/// What a shard's keyed steps changed since the last cut.
struct StateChanges {
  /// For the changelog and the local store.
  std::vector<StateRecord> logged;
  /// For the local store alone: indexes that can be rebuilt from logged records, and pages that
  /// were withheld.
  std::vector<StateRecord> derived;
  /// For each key here, the local store gives back the disk of its step's pages below that key.
  std::vector<std::string> trim_below;
  /// The time of the oldest cut that has a page which is still withheld.
  Millis withheld_since = forever;

  bool empty() const { return logged.empty() && derived.empty() && trim_below.empty(); }
};

}  // namespace weir
