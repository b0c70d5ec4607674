#pragma once

#include <map>
#include <optional>

#include "actors/on_kafka/transactions.hpp"

namespace weir {

/// The last that a shard committed.
struct ChangelogTail {
  std::optional<Head> head;
  /// The shard's time when its positions last moved, or the earliest that the tail shows.
  Millis moved_at = 0;
  /// An owner has claimed the shard and committed nothing since: it is restoring, or it died so.
  bool ends_in_claim = false;
};

/// Reads each partition up to and including its offset in `last`, from only as far back as it
/// takes to find a head.
std::map<ShardId, ChangelogTail> read_tails(const KafkaJob& kafka, const ChangelogOffsets& last);

}  // namespace weir
