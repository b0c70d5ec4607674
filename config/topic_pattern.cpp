#include "config/topic_pattern.hpp"

#include <algorithm>

#include "config/topic_name.hpp"

namespace weir {
namespace {

const SourceSpec* pattern_source(const Step& step) {
  const auto* source = std::get_if<SourceSpec>(&step.spec);
  return source != nullptr && source->matches_pattern ? source : nullptr;
}

}  // namespace

void keep_patterns_off_own_topics(JobPlan& job) {
  std::vector<std::string> written = job.fixed_output_topics();
  written.push_back(job.dead_letter_topic);
  for (Step& step : job.steps) {
    if (pattern_source(step) == nullptr) continue;
    auto& matches = std::get<SourceSpec>(step.spec).matches_pattern;
    matches = [written, by_name = matches](std::string_view topic) {
      return by_name(topic) && !is_reserved_topic(topic) && std::ranges::count(written, topic) == 0;
    };
  }
}

bool matches_a_pattern(const JobPlan& job, const std::string& topic) {
  return std::ranges::any_of(job.steps, [&](const Step& step) {
    return pattern_source(step) != nullptr && step.reads_topic(topic);
  });
}

bool has_patterns(const JobPlan& job) {
  return std::ranges::any_of(job.steps, pattern_source);
}

}  // namespace weir
