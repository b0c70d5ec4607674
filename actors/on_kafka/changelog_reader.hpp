#pragma once

#include <optional>
#include <string_view>

#include "actors/kafka/consumer.hpp"
#include "actors/on_kafka/transactions.hpp"

namespace weir {

/// Reads the committed records of some shards' changelog partitions.
class ChangelogReader {
 public:
  static constexpr int64_t from_beginning = -1;

  /// Valid until the next call of next().
  struct Entry {
    /// `end` is no record: it says that nothing more is decided yet, up to and including `offset`.
    enum class Kind { claim, head, state, end };

    Kind kind = Kind::state;
    ShardId shard = 0;
    int64_t offset = 0;
    uint64_t job_id = 0;
    std::string_view key;
    std::string_view value;  ///< Null for a tombstone.
  };

  ChangelogReader(const KafkaJob& kafka, const ChangelogOffsets& from);

  /// Nothing if, after a short wait, there is no entry. Throws kafka::Consumer::OutOfRange.
  std::optional<Entry> next();

  /// Visits each shard's records up to and including its offset in `last`.
  void read_to(ChangelogOffsets last, const std::function<void(const Entry&)>& visit);

 private:
  const Clock& clock_;
  kafka::Consumer consumer_;
};

}  // namespace weir
