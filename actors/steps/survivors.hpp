#pragma once

#include <span>

#include "config/plan.hpp"
#include "messages/batch.hpp"

namespace weir {

/// Tells dedups which of their events have come to an end, in a shard, as no dead letter.
inline void mark_survivors(const JobPlan& plan, const Batch& batch) {
  for (const Step& step : std::span(plan.steps).subspan(plan.route_steps)) {
    for (const PortId port : step.ports) {
      if (plan.ports[port].fate != Fate::ends) continue;
      for (const Event* event : batch.ports[port]) {
        if (event->survived != nullptr) *event->survived = true;
      }
    }
  }
}

}  // namespace weir
