#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weir {

/// One write to a shard's state. The changelog and the local store hold the same keys and values.
struct StateRecord {
  std::string key;
  std::optional<std::string> value;  ///< None deletes the key.
};

/// What a shard's keyed steps changed since the last cut.
struct StateChanges {
  /// For the changelog and the local store.
  std::vector<StateRecord> logged;
  /// For the local store alone: indexes that can be rebuilt from logged records.
  std::vector<StateRecord> derived;
  /// For each key here, the local store gives back the disk of its step's pages below that key.
  std::vector<std::string> trim_below;

  bool empty() const { return logged.empty() && derived.empty() && trim_below.empty(); }
};

}  // namespace weir
