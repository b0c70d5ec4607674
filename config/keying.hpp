#pragma once

#include "config/plan_hash.hpp"
#include "config/step_reader.hpp"

namespace weir::config {

/// What a type of keyed step asks of its clock.
struct ClockNeeds {
  bool prefers_event_clock = false;
  bool only_event_clock = false;
  bool always_needs_time = false;
};

/// Reads `key`, `time` and `clock`, with their `left-` and `right-` forms on a step with two
/// inputs. Sets the step's keying, and its signature, which `signature` begins.
void read_keying(StepReader& step, Digest signature, const ClockNeeds& needs);

}  // namespace weir::config
