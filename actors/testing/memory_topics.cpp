#include "actors/testing/memory_topics.hpp"

#include <algorithm>

#include "config/stages.hpp"
#include "messages/headers.hpp"

namespace weir::testing {
namespace {

Bytes to_bytes(std::string_view view) {
  return is_null(view) ? Bytes{} : std::string(view);
}

std::string_view to_view(const Bytes& bytes) {
  return bytes ? std::string_view(*bytes) : std::string_view{};
}

TopicRecord to_record(const Output& output, int32_t partition) {
  TopicRecord record{to_bytes(output.value), to_bytes(output.key), {}, output.timestamp, partition};
  for_each_header(output.headers, [&](std::string_view name, std::string_view value) {
    record.headers.emplace_back(name, to_bytes(value));
  });
  return record;
}

void add_next(Records& records, Range& range, const TopicRecord& record) {
  std::string headers;
  for (const auto& [name, value] : record.headers) append_header(headers, name, to_view(value));
  records.add({.range = &range,
               .offset = range.to.offset++,
               .timestamp = record.timestamp.value_or(no_timestamp),
               .key = records.arena.copy(to_view(record.key)),
               .value = records.arena.copy(to_view(record.value)),
               .headers = records.arena.copy(headers)});
}

}  // namespace

MemoryTopics::MemoryTopics(const JobPlan& job, std::map<std::string, TopicSettings> settings)
    : source_topics_(job.source_topics()), settings_(std::move(settings)) {
  for (const JobPlan& stage : stages_of(job)) {
    for (const std::string& topic : stage.input_topics()) {
      if (settings_[topic].missing) throw missing_topic(topic);
      const int32_t count =
          stage.links_in.empty() ? settings_[topic].partitions : static_cast<int32_t>(job.shards);
      for (int32_t partition = 0; partition < count; ++partition) partitions_[{topic, partition}];
    }
  }
}

std::shared_ptr<const Target> MemoryTopics::find(const std::string& name, bool create) {
  const std::scoped_lock lock(mutex_);
  TopicSettings& topic = settings_[name];
  topic.missing = topic.missing && !create;
  if (topic.missing) return nullptr;
  return std::make_shared<Target>(Target{.topic = name,
                                         .max_bytes = topic.max_bytes,
                                         .needs_key = topic.compacted,
                                         .max_age = topic.retention});
}

bool MemoryTopics::is_input(const std::string& name) const {
  return std::ranges::binary_search(source_topics_, name);
}

std::vector<Input> MemoryTopics::inputs_of(const JobPlan& stage) const {
  const std::vector<std::string> topics = stage.input_topics();
  const std::scoped_lock lock(mutex_);
  std::vector<Input> inputs;
  for (const auto& [input, partition] : partitions_) {
    if (std::ranges::binary_search(topics, input.topic)) inputs.push_back(input);
  }
  return inputs;
}

MemoryTopics::Partition& MemoryTopics::source_partition(const Input& input) {
  if (!is_input(input.topic) || !partitions_.contains(input)) {
    throw std::invalid_argument(
        fmt::format("the job reads no partition {} of topic {}", input.partition, input.topic));
  }
  return partitions_[input];
}

void MemoryTopics::push(const std::string& topic, TopicRecord record) {
  const std::scoped_lock lock(mutex_);
  Partition& partition = source_partition({topic, record.partition});
  partition.entries.push_back({std::move(record), ++arrivals_});
}

void MemoryTopics::hold(const Input& input, bool held) {
  const std::scoped_lock lock(mutex_);
  source_partition(input).held = held;
}

void MemoryTopics::commit(const Cut& cut) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [target, outputs] : cut.outputs) {
    const Input place{target->file.empty() ? target->topic : target->file.string(),
                      static_cast<int32_t>(cut.shard)};
    for (const Output& output : outputs) {
      TopicRecord record = to_record(output, place.partition);
      if (target->only_partition) {
        partitions_.at(place).entries.push_back({std::move(record)});
      } else {
        output_[place].push_back(std::move(record));
      }
    }
  }
}

void MemoryTopics::publish(Millis time) {
  const std::scoped_lock lock(mutex_);
  Millis slowest = time;
  for (const auto& [input, partition] : partitions_) {
    if (partition.held) slowest = std::min(slowest, partition.complete_until);
  }
  for (auto& [input, partition] : partitions_) {
    if (partition.held) continue;
    partition.published = std::ssize(partition.entries);
    partition.complete_until = is_input(input.topic) ? time : slowest;
  }
}

std::vector<std::shared_ptr<Records>> MemoryTopics::read(Positions& next, size_t batch_size) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Records>> batches;
  while (fill(*batches.emplace_back(std::make_shared<Records>()), next, batch_size)) {
  }
  return batches;
}

/// True if more is left to read.
bool MemoryTopics::fill(Records& records, Positions& next, size_t batch_size) const {
  struct Cursor {
    Range* range;
    const Partition* partition;

    bool at_end() const { return range->to.offset == partition->published; }
    const Partition::Entry& entry() const { return partition->entries[range->to.offset]; }
    uint64_t arrival() const { return at_end() ? UINT64_MAX : entry().arrival; }
  };
  std::vector<Cursor> cursors;
  for (const auto& [input, position] : next) {
    cursors.push_back(
        {&records.ranges.emplace_back(input, position.offset, position), &partitions_.at(input)});
  }
  while (!records.full() && records.items.size() < batch_size) {
    const Cursor first = std::ranges::min(cursors, {}, &Cursor::arrival);
    if (first.at_end()) break;
    add_next(records, *first.range, first.entry().record);
  }
  for (const Cursor& cursor : cursors) {
    next[cursor.range->input] = cursor.range->to;
    if (cursor.at_end()) cursor.range->complete_until = cursor.partition->complete_until;
  }
  return !std::ranges::all_of(cursors, &Cursor::at_end);
}

RecordsByTopic MemoryTopics::take_output() {
  const std::scoped_lock lock(mutex_);
  RecordsByTopic taken;
  for (auto& [place, records] : std::exchange(output_, {}))
    std::ranges::move(records, std::back_inserter(taken[place.topic]));
  return taken;
}

}  // namespace weir::testing
