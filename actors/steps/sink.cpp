#include "actors/steps/sink.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "actors/steps/event_json.hpp"
#include "actors/steps/field_reader.hpp"
#include "actors/steps/field_types.hpp"
#include "actors/steps/prefetch_events.hpp"
#include "config/topic_name.hpp"
#include "messages/headers.hpp"
#include "messages/json_writer.hpp"
#include "messages/replay.hpp"

namespace weir {

bool allows(const SinkSpec& sink, const std::string& topic) {
  return std::ranges::any_of(
      sink.allow, [&](const auto& glob) { return fnmatch(glob.c_str(), topic.c_str(), 0) == 0; });
}

Sink::Sink(const JobPlan& plan, const Step& step, Topics& topics)
    : StepOperator(plan, step),
      spec_(std::get<SinkSpec>(step.spec)),
      topics_(topics),
      encoder_(plan, spec_) {}

void Sink::process(Events events, Batch& batch) {
  for (size_t index = 0; Event * event : events) {
    prefetch_events(events, index++);
    if (const Refusal refusal = write(*event, batch)) {
      dead_letter(batch, *event, *refusal);
    } else {
      emit(batch, 0, event);
    }
  }
}

Sink::Refusal Sink::write(const Event& event, Batch& batch) {
  Refusal refusal;
  Outbox::Tray* tray = destination(event, refusal, batch.arena);
  if (tray == nullptr) return refusal;

  const Record& record = *event.record;
  Output output{record.key, event.value, own_headers(record), record.timestamp};
  const Target& target = *tray->target;
  if (auto unfit = apply_options(event, target.topic, output, batch)) return unfit;
  if (auto unfit = target.file.empty() ? fit_topic(target, output, batch)
                                       : fit_line(event, output, batch.arena))
    return unfit;
  outbox_.add(*tray, output, batch);
  return std::nullopt;
}

Outbox::Tray* Sink::destination(const Event& event, Refusal& why_none, Arena& arena) {
  if (!spec_.topic_from) return fixed(spec_.topic);
  const Value name = spec_.topic_from->evaluate(event, arena);
  if (Outbox::Tray* tray = name.is(Kind::string) ? outbox_.find(name.text()) : nullptr) return tray;
  if (name.is(Kind::error)) {
    why_none = expression_failed(*spec_.topic_from, name, {}, arena);
    return nullptr;
  }
  why_none = open(name, arena);
  if (!why_none) return outbox_.find(name.text());
  return spec_.fallback.empty() ? nullptr : fixed(spec_.fallback);
}

Sink::Refusal Sink::open(Value name, Arena& arena) {
  if (name.is_null()) {
    return make_rejection(arena, "topic-absent", "{} names no topic", spec_.topic_from->text());
  }
  if (!name.is(Kind::string)) {
    return make_rejection(arena, "topic-illegal", "a topic name is a string, not this type: {}",
                          name.type_name());
  }

  const std::string topic(name.text());
  const auto refuse = [&](std::string_view reason, std::string_view why) {
    return make_rejection(arena, reason, "topic {} {}", excerpt(topic), why);
  };
  if (!is_legal_topic_name(topic)) return refuse("topic-illegal", "is not a legal name");
  if (topics_.is_input(topic)) return refuse("topic-is-input", "is an input of this job");
  if (is_reserved_topic(topic) || topic == plan().dead_letter_topic) {
    return refuse("topic-reserved", "belongs to Kafka or to weir");
  }
  if (!allows(spec_, topic)) return refuse("topic-not-allowed", "matches nothing in allow");
  auto target = topics_.find(topic, spec_.create);
  if (!target && topics_.is_denied(topic))
    return refuse("topic-denied", "is closed to this job by an ACL");
  if (!target && topics_.is_full()) {
    return refuse("topic-limit", fmt::format("is not created, since the job has {} topics already",
                                             max_target_topics));
  }
  if (!target) return refuse("topic-missing", "does not exist");
  outbox_.open(topic, std::move(target));
  return std::nullopt;
}

Outbox::Tray* Sink::fixed(const std::string& topic) {
  Outbox::Tray& tray = outbox_.fixed();
  if (!tray.target) {
    tray.target = spec_.file.empty() ? topics_.require(topic)
                                     : std::make_shared<Target>(Target{.file = spec_.file});
  }
  return &tray;
}

Sink::Refusal Sink::apply_options(const Event& event, const std::string& topic, Output& output,
                                  Batch& batch) {
  Arena& arena = batch.arena;
  if (spec_.format != Format::raw) {
    if (auto refusal = encoder_.encode_value(event, topic, output, arena)) return refusal;
  }
  if (spec_.key) {
    const Value key = spec_.key->evaluate(event, arena);
    if (key.is(Kind::error)) return expression_failed(*spec_.key, key, {}, arena);
    if (auto refusal = encoder_.encode_key(event, key, topic, output, arena)) return refusal;
  }
  if (!spec_.headers.empty()) {
    headers_.clear();
    for_each_header(output.headers, [&](std::string_view name, std::string_view value) {
      if (std::ranges::find(spec_.headers, name, &NamedExpression::name) == spec_.headers.end()) {
        append_header(headers_, name, value);
      }
    });
    for (const auto& [name, expression] : spec_.headers) {
      const Value value = expression.evaluate(event, arena);
      if (value.is(Kind::error)) return expression_failed(expression, value, {}, arena);
      append_header(headers_, name, to_bytes(value, arena));
    }
    output.headers = headers_;
  }
  if (spec_.stamp_now) output.timestamp = batch.now;
  if (spec_.timestamp) {
    const Value time = spec_.timestamp->evaluate(event, arena);
    const auto millis = to_epoch_millis(time);
    if (!millis) return expression_failed(*spec_.timestamp, time, "epoch milliseconds", arena);
    output.timestamp = *millis;
  }
  return std::nullopt;
}

Sink::Refusal Sink::fit_topic(const Target& target, Output& output, Batch& batch) {
  const Millis stamp = output.timestamp;
  // librdkafka reads 0 as "now", so the epoch itself cannot be carried either.
  if (stamp <= 0 || batch.now - stamp > target.max_age || stamp - batch.now > target.max_lead) {
    output.timestamp = batch.now;
    if (stamp != no_timestamp) {
      headers_ = std::string(output.headers);
      append_header(headers_, "weir.timestamp", fmt::to_string(stamp));
      output.headers = headers_;
    }
  }
  if (target.needs_key && is_null(output.key)) {
    return make_rejection(batch.arena, "key-required",
                          "topic {} is compacted, and the record has no key", target.topic);
  }
  if (wire_size(output) > target.max_bytes) {
    return make_rejection(batch.arena, "too-large", "the record has {} bytes; topic {} takes {}",
                          wire_size(output), target.topic, target.max_bytes);
  }
  return std::nullopt;
}

Sink::Refusal Sink::fit_line(const Event& event, Output& output, Arena& arena) const {
  output = {.value = is_null(output.value) ? "null" : output.value};
  if (holds_binary(plan(), event)) output.value = typed_object(plan(), event, arena).text();
  if (output.value.find('\n') == std::string_view::npos || holds_csv(plan(), event))
    return std::nullopt;
  if (!holds_json(plan(), event)) {
    return Rejection{"unwritable", "a raw value with a line break cannot be a line of a file"};
  }
  output.value = to_bytes(Value::object(without_bom(output.value)), arena);
  return std::nullopt;
}

}  // namespace weir
