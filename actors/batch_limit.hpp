#pragma once

#include <algorithm>

#include "config/plan.hpp"
#include "messages/batch.hpp"

namespace weir {

/// When a reader ends a batch. Each map adds a payload and a slot for every field to each event, so
/// a job with very many of either takes smaller batches.
struct BatchLimit {
  explicit BatchLimit(const JobPlan& plan) {
    constexpr size_t grown_bytes = 32 * Records::full_weight;
    const auto is_map = [](const Step& step) { return std::holds_alternative<MapSpec>(step.spec); };
    const size_t copies = 1 + static_cast<size_t>(std::ranges::count_if(plan.steps, is_map));
    weight = std::min(Records::full_weight, grown_bytes / copies);
    records = grown_bytes / copies / (sizeof(Event) + plan.fields.size() * sizeof(Value)) + 1;
  }

  bool is_reached(const Records& batch) const {
    return batch.weight >= weight || batch.items.size() >= records;
  }

  size_t weight;
  size_t records;
};

}  // namespace weir
