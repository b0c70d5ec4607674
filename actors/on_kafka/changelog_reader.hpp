#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "actors/kafka/consumer.hpp"
#include "actors/on_kafka/transactions.hpp"

namespace weir {

/// Reads shards' changelog partitions up to, and past, a claim of this run's.
class ChangelogReader {
 public:
  /// Valid until the next call of next().
  struct Entry {
    enum class Kind { own_claim, head, state };

    Kind kind = Kind::state;
    ShardId shard = 0;
    int64_t offset = 0;
    uint64_t job_id = 0;
    std::string_view key;
    std::string_view value;  ///< Null for a tombstone.
  };

  /// Reads every claimed shard: from its offset in `from`, or else from the beginning.
  ChangelogReader(const KafkaJob& kafka, const Claim& claim, const ChangelogOffsets& from,
                  const Cancellation& cancellation);

  /// Nothing if, after a short wait, there is no entry. Throws kafka::Consumer::OutOfRange.
  std::optional<Entry> next();

 private:
  std::string claim_;
  const Cancellation& cancellation_;
  kafka::Consumer consumer_;
};

}  // namespace weir
