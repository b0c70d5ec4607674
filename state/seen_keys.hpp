#pragma once

// The keys that one dedup step has seen on one shard, with the time of each.
//
// One thread uses it. It never writes to disk: a change is durable once the cut that handed it
// over is committed, and is lost with this object before that. Any call may throw StateError or
// StateDamaged, after which the object must be dropped.

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "messages/key.hpp"
#include "messages/state_changes.hpp"
#include "messages/time.hpp"
#include "state/generation.hpp"
#include "state/state_reader.hpp"

namespace weir {

class LocalState;

class SeenKeys {
 public:
  struct Sighting {
    Millis time = 0;
    uint64_t entry = 0;  ///< Greater for every later entry.

    bool operator==(const Sighting&) const = default;
  };

  /// `ttl` may be `forever`. `memory` bounds indexes and cached pages; only work that the local
  /// store does not hold yet can exceed it.
  SeenKeys(StateReader reader, Millis ttl, size_t memory);

  /// Worth calling some eight keys ahead of `find`.
  void prefetch(Fingerprint key) const;
  /// The key's newest entry, unless it is forgotten. That may be older than the TTL.
  std::optional<Sighting> find(Fingerprint key);
  /// Adds or renews the key, and returns the new entry. Cheapest right after `find` of that key.
  uint64_t record(Fingerprint key, Millis time);
  void forget(Fingerprint key);

  /// Expires what is old and appends what changed, if anything. Call it about once a second even
  /// when idle, and only when the local store holds all that earlier cuts handed over.
  void cut(Millis now, StateChanges& out);

  size_t memory() const;

 private:
  Generation* active();
  uint64_t append(const Page::Entry& entry);
  void start_generation();
  uint32_t largest_index() const;
  void expire(Millis now);
  void delete_expired_pages(size_t limit, StateChanges& out);
  void put_catalog(StateChanges& out);
  void share_out_memory(size_t reserved = 0);
  void fit_pages();

  Millis ttl_;
  size_t budget_;
  size_t page_limit_ = 0;  ///< Of recent pages in RAM.
  std::unique_ptr<SeenRecords> records_;
  std::vector<Generation> generations_;  ///< Oldest first; only the last may be unsealed.
  uint64_t first_generation_ = 0;
  std::deque<ExpiredPages> expired_;
  bool changed_ = false;
  /// The last search of the active generation, while it holds.
  std::optional<Fingerprint> probed_key_;
  Generation::Probe probe_;
};

/// Stores the indexes that a restore or a stop leaves missing, one generation at a time, for every
/// step in the shard's stored head. Without this, SeenKeys rebuilds them all and must keep them in
/// RAM for its first few cuts. Call it from the thread that writes.
void store_missing_indexes(LocalState& state, ShardId shard);

}  // namespace weir
