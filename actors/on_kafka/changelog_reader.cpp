#include "actors/on_kafka/changelog_reader.hpp"

#include <charconv>

#include "messages/headers.hpp"
#include "state/changelog.hpp"

namespace weir {
namespace {

constexpr int wait_ms = 100;
/// Longer than a dead node's transaction can hold a reader up.
constexpr Millis patience = 60'000;

/// Finds the beginnings itself, since librdkafka may put its own look-up off by half a second.
Positions starts(const KafkaJob& kafka, const ChangelogOffsets& from) {
  Positions positions;
  std::vector<Input> unknown;
  for (const auto& [shard, offset] : from) {
    const Input input{kafka.plan().changelog_topic, static_cast<int32_t>(shard)};
    offset == ChangelogReader::from_beginning ? unknown.push_back(input)
                                              : void(positions[input].offset = offset);
  }
  positions.merge(kafka.admin().offsets_at(unknown, kafka::Admin::earliest));
  return positions;
}

}  // namespace

ChangelogReader::ChangelogReader(const KafkaJob& kafka, const ChangelogOffsets& from)
    : clock_(kafka.job().clock),
      consumer_(kafka.plan().label(), kafka.reader_properties(), starts(kafka, from)) {}

std::optional<ChangelogReader::Entry> ChangelogReader::next() {
  const auto* message = consumer_.next(wait_ms);
  if (message == nullptr) return std::nullopt;
  const Record& record = message->record;
  const Input& input = consumer_.inputs()[message->input];
  const auto shard = static_cast<ShardId>(input.partition);
  if (message->is_end) return Entry{Entry::Kind::end, shard, record.offset - 1};

  Entry entry{.shard = shard, .offset = record.offset, .key = record.key, .value = record.value};
  if (record.key == claim_key) {
    entry.kind = Entry::Kind::claim;
    return entry;
  }
  const std::string_view id = find_header(record.headers, job_header).value_or("");
  if (std::from_chars(id.data(), id.data() + id.size(), entry.job_id, 16).ec != std::errc{}) {
    throw Failure(Remedy::halt, "offset {} of changelog {}/{} was not written by weir",
                  record.offset, input.topic, input.partition);
  }
  if (record.key == head_key) entry.kind = Entry::Kind::head;
  return entry;
}

void ChangelogReader::read_to(ChangelogOffsets last,
                              const std::function<void(const Entry&)>& visit) {
  for (Millis heard = clock_(); !last.empty();) {
    const auto entry = next();
    if (entry) heard = clock_();
    if (clock_() - heard > patience) {
      throw Failure(Remedy::halt, "cannot read the changelog of shard {} to its end",
                    last.begin()->first);
    }
    if (!entry || !last.contains(entry->shard)) continue;
    if (entry->kind != Entry::Kind::end) visit(*entry);
    if (entry->offset >= last[entry->shard]) last.erase(entry->shard);
  }
}

}  // namespace weir
