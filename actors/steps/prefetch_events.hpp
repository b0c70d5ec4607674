#pragma once

#include <algorithm>

#include "messages/batch.hpp"
#include "messages/prefetch.hpp"

namespace weir {

/// Call it for each index in turn. A step's events lie scattered over a batch that another core may
/// have written, and this overlaps the cache misses that the step would meet one by one.
inline void prefetch_events(Events events, size_t index) {
  constexpr size_t events_ahead = 24;
  constexpr size_t contents_ahead = 16;
  const auto each_newly_within = [&](size_t distance, auto fetch) {
    const size_t end = std::min(index + distance, events.size());
    for (size_t at = index == 0 ? 0 : index + distance - 1; at < end; ++at) fetch(*events[at]);
  };
  each_newly_within(events_ahead, [](const Event& event) { prefetch(&event, sizeof event); });
  each_newly_within(contents_ahead, [](const Event& event) {
    prefetch(event.record, sizeof(Record));
    prefetch(event.fields, 2 * cache_line);
    prefetch(event.key.data(), std::min(event.key.size(), cache_line));
    prefetch(event.timing, event.timing != nullptr ? sizeof(Timing) : 0);
    prefetch(event.value.data(), std::min(event.value.size(), 4 * cache_line));
  });
}

}  // namespace weir
