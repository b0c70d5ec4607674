#include "config/plan.hpp"

#include <algorithm>

#include "messages/replay.hpp"

namespace weir {

bool Step::reads(const Input& input) const {
  return input.file.empty() ? reads_topic(input.topic) : input.step == name;
}

bool Step::reads_topic(std::string_view topic) const {
  const auto& source = std::get<SourceSpec>(spec);
  return source.matches_pattern ? source.matches_pattern(topic)
                                : std::ranges::count(source.topics, topic) > 0;
}

std::string JobPlan::replay_topic() const {
  return group_id + std::string(replay_suffix);
}

bool JobPlan::has_timed_steps() const {
  return std::ranges::any_of(steps, &Step::is_timed);
}

std::vector<std::string> JobPlan::input_topics() const {
  if (links_in.empty()) return source_topics();
  std::set<std::string> topics;
  for (const Link& link : links_in) topics.insert(link.topic);
  return {topics.begin(), topics.end()};
}

std::vector<std::string> JobPlan::source_topics() const {
  std::set<std::string> topics;
  for (const Step& step : steps) {
    if (const auto* source = std::get_if<SourceSpec>(&step.spec)) {
      topics.insert(source->topics.begin(), source->topics.end());
    }
  }
  return {topics.begin(), topics.end()};
}

std::vector<std::string> JobPlan::fixed_output_topics() const {
  std::set<std::string> topics;
  for (const Step& step : steps) {
    if (const auto* sink = std::get_if<SinkSpec>(&step.spec)) {
      topics.insert({sink->topic, sink->fallback});
    }
  }
  topics.erase("");
  return {topics.begin(), topics.end()};
}

}  // namespace weir
