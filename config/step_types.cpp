// One function for each type of step. It asks for every option that the type has, whatever the
// others hold, because the section reports the keys that nobody asked for.

#include "config/keying.hpp"
#include "config/map_step.hpp"
#include "config/plan_hash.hpp"
#include "config/sink_step.hpp"
#include "config/source_step.hpp"
#include "config/step_reader.hpp"
#include "messages/replay.hpp"

namespace weir::config {
namespace {

StepSpec read_filter(StepReader& step) {
  step.ports = {{"out"}, {"rejected", Fate::ends}};
  return FilterSpec{step.condition(step.options.required("where"))};
}

StepSpec read_split(StepReader& step) {
  const Names reserved{"other", "out", "in", "dead-letter", skipped_port};
  SplitSpec split;
  for (const Option& route : step.options.required("routes").nonempty_entries("a route")) {
    route.check_name();
    const bool is_reserved = std::ranges::count(reserved, route.name()) > 0;
    if (is_reserved) route.fail("a route cannot be named " + alternatives(reserved));
    split.routes.push_back({route.name(), step.condition(route)});
    step.ports.push_back({route.name(), is_reserved ? std::optional(Fate::ends) : std::nullopt});
  }
  if (!split.routes.empty()) step.ports.push_back({"other", Fate::unrouted});
  return split;
}

void read_compare(StepReader& step, DedupSpec& dedup) {
  const Option compare = step.options["compare"];
  if (compare && step.keying.event_clock)
    compare.fail(R"(follows the order of arrival, so it cannot go with "clock: event")");
  Digest meaning;
  for (const Option& part : compare.items()) {
    const auto syntax = StepReader::parse(part);
    if (!syntax) continue;
    if (syntax->is_literal()) part.fail("a constant never changes; name a field, without quotes");
    dedup.compare.push_back(step.compile(*syntax, part));
    meaning.add("part", step.lineage.meaning(*syntax));
  }
  dedup.compare_meaning = meaning.value();
}

StepSpec read_dedup(StepReader& step) {
  DedupSpec dedup;
  read_keying(step, Digest().add("kind", "dedup"), {});
  const Option ttl = step.options.required("ttl");
  if (!ttl.is("never")) dedup.ttl = ttl.duration().value_or(forever);
  dedup.renew = step.options["renew"].boolean().value_or(false);
  dedup.pass_missing_key = step.options["missing-key"]
                               .choice<bool>({{"dead-letter", false}, {"pass", true}})
                               .value_or(false);
  if (const Option time = step.options["time"]; time && !step.keying.event_clock) {
    time.fail(R"(goes only with "clock: event")");
  }
  read_compare(step, dedup);
  step.ports = {{"out"}, {"duplicates", Fate::ends}};
  if (step.keying.event_clock) step.ports.push_back({"late", Fate::unrouted});
  return dedup;
}

}  // namespace

std::vector<StepKind> built_in_kinds() {
  return {
      {"source", Role::source, read_source},
      {"filter", Role::stateless, read_filter},
      {"split", Role::stateless, read_split},
      {"dedup", Role::keyed, read_dedup},
      {"map", Role::stateless, read_map},
      {"sink", Role::sink, read_sink},
      {"side-output", Role::sink, read_side_output},
  };
}

}  // namespace weir::config
