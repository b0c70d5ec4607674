#include "actors/formats/registry_check.hpp"

#include "actors/formats/schema_registry.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

/// `topics` are those that a sink is known to write to.
void check(const std::optional<SchemaSpec>& spec, std::string_view part, const Step& step,
           const std::vector<std::string>& topics, const Finding& report) try {
  if (!spec || !spec->registry) return;
  SchemaRegistry& registry = SchemaRegistry::of(*spec->registry);
  std::set<std::string> subjects{spec->subject};
  for (const std::string& topic : topics) {
    if (!topic.empty()) subjects.insert(subject_of(*spec, topic, part));
  }
  subjects.erase("");
  if (subjects.empty()) {
    registry.ping(spec->language);
    report(Verdict::fine, fmt::format("step {}: the schema registry answers", step.name));
  }
  for (const std::string& subject : subjects) {
    const Registered found = registry.latest(subject, spec->language, spec->message);
    report(found.schema ? Verdict::fine : Verdict::fault,
           fmt::format("step {}: {}", step.name,
                       found.schema
                           ? fmt::format("subject {} has schema {}", excerpt(subject), found.id)
                           : found.why));
  }
} catch (const Failure& failure) {
  report(Verdict::fault, fmt::format("step {}: {}", step.name, failure.what()));
}

}  // namespace

void check_registry(const JobPlan& job, const Finding& report) {
  for (const Step& step : job.steps) {
    const auto check_both = [&](const auto& spec, const std::vector<std::string>& topics) {
      check(spec.schema, "value", step, topics, report);
      check(spec.key_schema, "key", step, topics, report);
    };
    if (step.elsewhere) continue;
    if (const auto* source = std::get_if<SourceSpec>(&step.spec)) check_both(*source, {});
    if (const auto* sink = std::get_if<SinkSpec>(&step.spec))
      check_both(*sink, {sink->topic, sink->fallback});
  }
}

}  // namespace weir
