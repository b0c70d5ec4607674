#include "config/plan.hpp"

#include <set>

namespace weir {

std::vector<std::string> JobPlan::input_topics() const {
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
