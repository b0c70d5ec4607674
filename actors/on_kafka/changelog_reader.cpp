#include "actors/on_kafka/changelog_reader.hpp"

#include <charconv>

#include "messages/headers.hpp"
#include "state/changelog.hpp"

namespace weir {
namespace {

constexpr int wait_ms = 100;

Positions starts(const std::string& topic, const Claim& claim, const ChangelogOffsets& from) {
  Positions positions;
  for (const auto& [shard, unused] : claim.offsets) {
    positions[{topic, static_cast<int32_t>(shard)}].offset =
        from.contains(shard) ? from.at(shard) : kafka::Consumer::from_beginning;
  }
  return positions;
}

}  // namespace

ChangelogReader::ChangelogReader(const KafkaJob& kafka, const Claim& claim,
                                 const ChangelogOffsets& from, const Cancellation& cancellation)
    : claim_(claim.value),
      cancellation_(cancellation),
      consumer_(kafka.plan().name, kafka.reader_properties(),
                starts(kafka.plan().changelog_topic, claim, from)) {}

std::optional<ChangelogReader::Entry> ChangelogReader::next() {
  cancellation_.throw_if_requested();
  const auto* message = consumer_.next(wait_ms);
  // The end of a partition proves nothing: an undecided transaction may lie beyond it.
  if (message == nullptr || message->is_end) return std::nullopt;
  const Record& record = message->record;
  const Input& input = consumer_.inputs()[message->input];
  Entry entry{.shard = static_cast<ShardId>(input.partition),
              .offset = record.offset,
              .key = record.key,
              .value = record.value};
  if (record.key == claim_key) {
    entry.kind = Entry::Kind::own_claim;
    return record.value == claim_ ? std::optional(entry) : std::nullopt;
  }
  const std::string_view id = find_header(record.headers, job_header).value_or("");
  if (std::from_chars(id.data(), id.data() + id.size(), entry.job_id, 16).ec != std::errc{}) {
    throw Failure(Remedy::halt, "offset {} of changelog {}/{} was not written by weir",
                  record.offset, input.topic, input.partition);
  }
  if (record.key == head_key) entry.kind = Entry::Kind::head;
  return entry;
}

}  // namespace weir
