#include "actors/monitor/recent_events.hpp"

#include "actors/monitor/json.hpp"

namespace weir {
namespace {

constexpr size_t longest_text = 1 << 10;

/// Newest first. With no topic, it goes by the file.
std::vector<std::string_view> last_values(const Cuts& cuts, const std::string& topic,
                                          const std::filesystem::path& file) {
  std::vector<std::string_view> values;
  for (const auto& cut : cuts) {
    for (const auto& [target, records] : cut->outputs) {
      if (topic.empty() ? target->file != file : target->topic != topic) continue;
      for (size_t left = records.size(); left > 0; --left) {
        if (values.size() == RecentEvent::most_kept) return values;
        values.push_back(records[left - 1].value);
      }
    }
  }
  return values;
}

}  // namespace

std::vector<RecentEvent> last_dead_letters(const JobPlan& plan, const Cuts& cuts, Millis now) {
  std::vector<RecentEvent> events;
  for (const std::string_view json : last_values(cuts, plan.dead_letter_topic, {})) {
    std::map<std::string, std::string> letter;
    for (const auto& [name, value] : JsonView(json).members())
      letter[name] = shortened(value.text(), longest_text);
    events.push_back({now, letter["step"], letter["reason"], letter["message"],
                      letter.contains("value") ? letter["value"] : letter["value_base64"]});
  }
  return events;
}

std::vector<RecentEvent> last_side_events(const Step& step, const Cuts& cuts, Millis now) {
  const auto& sink = std::get<SinkSpec>(step.spec);
  std::vector<RecentEvent> events;
  for (const std::string_view value : last_values(cuts, sink.topic, sink.file))
    events.push_back({.time = now, .step = step.name, .value = shortened(value, longest_text)});
  return events;
}

void keep_newest(std::vector<RecentEvent>& events, const std::vector<RecentEvent>& more) {
  events.insert(events.begin(), more.begin(), more.end());
  std::ranges::stable_sort(events, std::greater{}, &RecentEvent::time);
  events.resize(std::min(events.size(), RecentEvent::most_kept));
}

bool is_side_output(const Step& step) {
  const auto* sink = std::get_if<SinkSpec>(&step.spec);
  return sink != nullptr && sink->side_output;
}

}  // namespace weir
