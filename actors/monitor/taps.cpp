#include "actors/monitor/taps.hpp"

#include <fmt/format.h>

#include "actors/monitor/json.hpp"
#include "actors/steps/event_json.hpp"

namespace weir {
namespace {

constexpr size_t most_taps = 16;
constexpr size_t most_bytes_per_tap = 1 << 20;
constexpr size_t longest_value = 64 << 10;
constexpr Millis abandoned_after = 10'000;

std::string value_json(const JobPlan& plan, const Event& event, bool is_dead, Arena& arena) {
  if (is_null(event.value)) return "null";
  TextBuffer json;
  // A dead letter's payload may be what could not be parsed.
  if (!is_dead && event.value.size() <= longest_value &&
      append_event_json(json, plan, event, arena))
    return std::string(json.view());
  return json_text(shortened(event.value, longest_value));
}

std::string describe(const JobPlan& plan, const Event& event, bool is_dead, Arena& arena) {
  const Record& record = *event.record;
  const Input& input = record.range->input;
  JsonFields fields;
  if (!input.file.empty()) {
    fields = {{"file", json_text(input.file)}, {"line", fmt::to_string(record.line)}};
  } else if (!input.topic.empty()) {
    fields = {{"topic", json_text(input.topic)},
              {"partition", fmt::to_string(input.partition)},
              {"offset", fmt::to_string(record.offset)}};
  }
  if (!is_null(record.key))
    fields.emplace_back("key", json_text(shortened(record.key, longest_value)));
  if (is_dead) {
    fields.emplace_back("reason", json_text(event.rejection->reason));
    fields.emplace_back("message", json_text(event.rejection->message));
  }
  fields.emplace_back("value", value_json(plan, event, is_dead, arena));
  return json_object(fields);
}

}  // namespace

std::optional<PortId> port_named(const JobPlan& plan, const Step& step, std::string_view name) {
  if (name == "dead-letter") return step.dead_letter;
  const auto found =
      std::ranges::find_if(step.ports, [&](PortId port) { return plan.ports[port].name == name; });
  return found == step.ports.end() ? std::nullopt : std::optional(*found);
}

std::vector<std::string> Taps::drain(const Tap& tap) {
  const std::scoped_lock lock(mutex_);
  close_abandoned();
  if (open_.size() == most_taps && !open_.contains(tap.id)) {
    open_.erase(std::ranges::min_element(open_, {}, [](auto& open) { return open.second.asked; }));
  }
  any_ = true;
  return std::exchange(open_[tap.id], {tap, clock_()}).caught;
}

void Taps::catch_events(const Step& step, Batch& batch) {
  const std::scoped_lock lock(mutex_);
  close_abandoned();
  for (auto& [id, open] : open_) {
    if (open.tap.step != step.name) continue;
    const auto port = port_named(plan_, step, open.tap.port);
    for (const Event* event : port ? Events(batch.ports[*port]) : Events{}) {
      if (open.caught.size() >= open.tap.limit || open.bytes >= most_bytes_per_tap) break;
      open.caught.push_back(describe(plan_, *event, port == step.dead_letter, batch.arena));
      open.bytes += open.caught.back().size();
    }
  }
}

void Taps::close_abandoned() {
  std::erase_if(open_, [now = clock_()](const auto& open) {
    return std::abs(now - open.second.asked) > abandoned_after;
  });
  any_ = !open_.empty();
}

}  // namespace weir
