#include "actors/on_kafka/input_reader.hpp"

#include "actors/heads.hpp"
#include "messages/replay.hpp"

namespace weir {
namespace {

constexpr int idle_wait_ms = 100;
/// How long a batch waits for more records after its first.
constexpr int linger_ms = 10;
/// How finely processing timers follow the input.
constexpr Millis end_interval = 200;
/// Ends a batch that does not fill, since its records lie past their limits.
constexpr size_t most_messages = 1 << 16;

Replay checked_replay(const Record& record) {
  if (const auto replay = replay_of(record)) return *replay;
  throw Failure(Remedy::halt,
                "offset {} of {} was not written by this release's `weir replay`; delete the "
                "records up to it",
                record.offset, record.range->input.topic);
}

}  // namespace

InputReader::InputReader(const KafkaJob& kafka, const Positions& from,
                         const std::optional<Positions>& limits)
    : clock_(kafka.job().clock),
      admin_(kafka.admin()),
      tells_time_(kafka.plan().has_timed_steps() && kafka.plan().links_in.empty()),
      batch_limit_(kafka.plan()),
      consumer_(kafka.plan().label(), kafka.reader_properties(), from) {
  for (const auto& [input, position] : from) {
    next_.push_back(position.offset);
    ends_.emplace_back();
    limits_.push_back(limits ? position_in(*limits, input).offset : INT64_MAX);
  }
}

std::shared_ptr<Records> InputReader::read() {
  auto records = std::make_shared<Records>();
  records->items.reserve(last_size_ + last_size_ / 8);
  ranges_.assign(next_.size(), nullptr);
  if (tells_time_) ask_for_ends();
  try {
    if (std::exchange(announced_, true)) {
      fill(*records);
    } else {
      // Empty ranges, so that the group's offsets catch up even if no record ever comes.
      for (size_t input = 0; input < next_.size(); ++input) range_of(input, *records);
    }
  } catch (const kafka::Consumer::OutOfRange& gap) {
    throw Failure(Remedy::halt,
                  "{}/{} does not have the next offset to read: records were deleted before the "
                  "job read them, or the topic was replaced; choose where to go on with `weir "
                  "reset CONFIG --to earliest`",
                  gap.input.topic, gap.input.partition);
  }
  note_reached_ends(*records);
  last_size_ = records->items.size();
  return records;
}

/// A partition that keeps receiving records may never report its end, so the broker is asked.
void InputReader::ask_for_ends() {
  const Millis now = clock_();
  if (std::abs(now - asked_at_) < end_interval ||
      std::ranges::all_of(ends_, &std::optional<End>::has_value))
    return;
  asked_at_ = now;
  try {
    const Positions ends = admin_.offsets_at(consumer_.inputs(), kafka::Admin::latest);
    for (size_t input = 0; input < ends_.size(); ++input) {
      if (!ends_[input]) ends_[input] = End{ends.at(consumer_.inputs()[input]).offset, now};
    }
  } catch (const Failure&) {
    asked_at_ = clock_();  // Timers wait meanwhile, which is what an outage calls for.
  }
}

void InputReader::note_reached_ends(Records& records) {
  for (size_t input = 0; input < ends_.size(); ++input) {
    if (!ends_[input] || next_[input] < ends_[input]->offset) continue;
    range_of(input, records).complete_until = std::exchange(ends_[input], std::nullopt)->time;
  }
}

void InputReader::fill(Records& records) {
  const auto* message = consumer_.next(idle_wait_ms);
  const Millis start = clock_();
  for (size_t seen = 0; message != nullptr;) {
    add(*message, records);
    if (batch_limit_.is_reached(records) || ++seen == most_messages) return;
    message = consumer_.next(0);
    if (message != nullptr) continue;
    const Millis waited = std::abs(clock_() - start);
    if (waited < linger_ms) message = consumer_.next(linger_ms - static_cast<int>(waited));
  }
}

void InputReader::add(const kafka::Consumer::Message& message, Records& records) {
  const Record& read = message.record;
  // The end of a partition steps over transaction markers and aborted records.
  const int64_t after =
      std::min(message.is_end ? read.offset : read.offset + 1, limits_[message.input]);
  if (after <= next_[message.input]) return;
  Range& range = range_of(message.input, records);
  range.to.offset = next_[message.input] = after;
  if (read.offset >= after) return;

  Record& record = records.items.emplace_back();
  record.range = &range;
  record.offset = read.offset;
  record.timestamp = read.timestamp;
  record.key = records.arena.copy(read.key);
  record.value = records.arena.copy(read.value);
  record.headers = records.arena.copy(read.headers);
  if (is_replay(range.input)) record.timestamp = checked_replay(record).timestamp;
  records.weigh(record);
}

Range& InputReader::range_of(size_t input, Records& records) {
  if (ranges_[input] == nullptr) {
    ranges_[input] = &records.ranges.emplace_back(consumer_.inputs()[input], next_[input],
                                                  Position{.offset = next_[input]});
  }
  return *ranges_[input];
}

}  // namespace weir
