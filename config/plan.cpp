#include "config/plan.hpp"

#include <algorithm>

namespace weir {

bool Step::reads(const Input& input) const {
  if (!input.file.empty()) return input.step == name;
  return std::ranges::count(std::get<SourceSpec>(spec).topics, input.topic) > 0;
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
