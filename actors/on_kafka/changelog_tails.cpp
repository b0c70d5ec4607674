#include "actors/on_kafka/changelog_tails.hpp"

#include "actors/on_kafka/changelog_reader.hpp"
#include "state/changelog.hpp"

namespace weir {

std::map<ShardId, ChangelogTail> read_tails(const KafkaJob& kafka, const ChangelogOffsets& last) {
  using Kind = ChangelogReader::Entry::Kind;
  std::map<ShardId, ChangelogTail> tails;
  ChangelogOffsets wanted = last;
  for (int64_t length = 32; !wanted.empty(); length *= 16) {
    ChangelogOffsets from;
    for (const auto& [shard, offset] : wanted) {
      from[shard] = offset > length ? offset - length : ChangelogReader::from_beginning;
      tails[shard] = {};
    }
    ChangelogReader(kafka, from).read_to(wanted, [&](const auto& entry) {
      ChangelogTail& tail = tails[entry.shard];
      tail.ends_in_claim = entry.kind == Kind::claim;
      if (entry.kind != Kind::head) return;
      Head head = decode_head(entry.value);
      if (!tail.head || tail.head->next != head.next) tail.moved_at = head.clock;
      tail.head = std::move(head);
    });
    std::erase_if(wanted, [&](const auto& entry) {
      return tails[entry.first].head || entry.second <= length;
    });
  }
  return tails;
}

}  // namespace weir
