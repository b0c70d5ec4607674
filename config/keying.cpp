#include "config/keying.hpp"

namespace weir::config {
namespace {

/// The side's own form of an option, or else the common one.
Option side_option(Section& options, const std::string& prefix, const std::string& name,
                   bool required) {
  if (required) options.require_any(prefix.empty() ? Names{name} : Names{name, prefix + name});
  const Option common = options[name];
  const Option own = options[prefix + name];
  return own ? own : common;
}

Keying::Side read_side(StepReader& step, const std::string& prefix, bool needs_time,
                       Digest& signature) {
  Keying::Side side;
  const auto parts = side_option(step.options, prefix, "key", true).items();
  for (const Option& part : parts) {
    const auto syntax = StepReader::parse(part);
    if (!syntax) continue;
    if (parts.size() == 1 && syntax->is_literal()) {
      part.fail("a constant gives every event the same key; name a field, without quotes");
    }
    side.key.push_back(step.compile(*syntax, part));
    signature.add(prefix + "part", step.lineage.meaning(*syntax));
  }
  const Option time = side_option(step.options, prefix, "time", needs_time);
  if (const auto syntax = StepReader::parse(time)) {
    if (syntax->is_literal())
      time.fail("is a constant; name a field or kafka.timestamp, without quotes");
    side.time = step.compile(*syntax, time);
    signature.add(prefix + "time", step.lineage.meaning(*syntax));
  }
  return side;
}

}  // namespace

void read_keying(StepReader& step, Digest signature, const ClockNeeds& needs) {
  Keying& keying = step.keying;
  const Option clock = step.options["clock"];
  keying.event_clock = clock.choice<bool>({{"processing", false}, {"event", true}})
                           .value_or(needs.prefers_event_clock);
  if (needs.only_event_clock && !keying.event_clock)
    clock.fail("this step runs on the event clock only");
  if (keying.event_clock) signature.add("clock", "event");

  const Names prefixes = step.sides.size() == 2 ? Names{"left-", "right-"} : Names{""};
  for (size_t side = 0; side < prefixes.size(); ++side) {
    StepReader reader{step.options, step.job, step.outputs, step.sides[side], step.name};
    keying.sides.push_back(read_side(reader, prefixes[side],
                                     keying.event_clock || needs.always_needs_time, signature));
  }
  const size_t left_parts = keying.sides.front().key.size();
  const size_t right_parts = keying.sides.back().key.size();
  if (left_parts > 0 && right_parts > 0 && left_parts != right_parts) {
    step.options.fail("right-key",
                      "the two sides' keys differ in their number of parts, so none could match");
  }
  step.state_signature = signature.value();

  keying.sources = step.lineage.sources;
  keying.keyed_sources = std::exchange(step.lineage.keyed_sources, step.lineage.sources);
  keying.upstream_delay = step.lineage.delay;
}

}  // namespace weir::config
