#include "actors/steps/dead_letters.hpp"

#include "actors/steps/survivors.hpp"
#include "config/base64.hpp"
#include "messages/headers.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "messages/replay.hpp"

namespace weir {
namespace {

/// Writes one dead letter, with no piece of the record longer than `limit`.
class LetterWriter {
 public:
  LetterWriter(const Event& event, const Step& step, const std::string& group, size_t limit)
      : limit_(limit), truncated_(event.record->oversized) {
    const Record& record = *event.record;
    const Input& input = record.range->input;
    json_ = "{";
    bytes("reason", event.rejection->reason);
    json_ += ',';
    bytes("message", event.rejection->message);
    json_ += fmt::format(R"(,"step":"{}","source":)", step.name);
    if (input.topic.empty()) {
      json_ += "null,";  // An operator made the record.
    } else if (input.file.empty()) {
      const Origin origin = origin_of(record);
      json_ += fmt::format(R"({{"topic":"{}","partition":{},"offset":{}}},"group":"{}",)",
                           origin.topic, origin.partition, origin.offset, group);
      add_notes_for_replay(event);
    } else {
      json_ += '{';
      bytes("file", input.file);
      json_ += fmt::format(R"(,"line":{}}},)", record.line);
    }
    if (record.timestamp != no_timestamp)
      json_ += fmt::format(R"("timestamp":{},)", record.timestamp);
    bytes("key", record.key);
    json_ += R"(,"headers":[)";
    headers(own_headers(record));
    json_ += "],";
    bytes("value", record.value);
    json_ += truncated_ ? R"(,"truncated":true})" : "}";
  }

  const std::string& json() const { return json_; }

 private:
  void add_notes_for_replay(const Event& event) {
    const auto replay = replay_of(*event.record);
    const uint32_t element = replay && replay->element != 0 ? replay->element : event.element;
    if (element != 0) json_ += fmt::format(R"("element":{},)", element);
    if (event.survived != nullptr && *event.survived) json_ += R"("recorded":true,)";
  }

  void headers(std::string_view packed) {
    if (packed.size() > limit_) {
      truncated_ = true;
      return;
    }
    for_each_header(packed, [this](std::string_view name, std::string_view value) {
      json_ += json_.back() == '[' ? "{" : ",{";
      bytes("name", name);
      json_ += ',';
      bytes("value", value);
      json_ += '}';
    });
  }

  void bytes(std::string_view name, std::string_view content) {
    const bool is_text = is_utf8(content);
    json_ += fmt::format(R"("{}{}":)", name, is_text ? "" : "_base64");
    if (content.size() > limit_) {
      truncated_ = true;
      content = is_text ? utf8_prefix(content, limit_) : content.substr(0, limit_);
    }
    if (is_null(content)) {
      json_ += "null";
    } else {
      append_json_string(json_, is_text ? content : to_base64(content));
    }
  }

  size_t limit_;
  bool truncated_;
  std::string json_;
};

}  // namespace

void DeadLetters::process(Batch& batch) {
  mark_survivors(plan_, batch);
  for (const Step& step : plan_.steps) {
    for (const Event* event : batch.ports[step.dead_letter]) write(*event, step, batch);
  }
}

void DeadLetters::write(const Event& event, const Step& step, Batch& batch) {
  Outbox::Tray& tray = outbox_.fixed();
  if (!tray.target) tray.target = topics_.require(plan_.dead_letter_topic);
  for (size_t limit = tray.target->max_bytes; limit > 0; limit /= 2) {
    const LetterWriter letter(event, step, plan_.group_id, limit);
    const Output output{.value = letter.json(), .timestamp = batch.now};
    if (wire_size(output) <= tray.target->max_bytes) return outbox_.add(tray, output, batch);
  }
  throw Failure(Remedy::halt,
                "topic {} is too small for a dead letter; raise its max.message.bytes",
                plan_.dead_letter_topic);
}

}  // namespace weir
