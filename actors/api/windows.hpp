#pragma once

#include <string>

#include "config/step_options.hpp"

namespace weir::api {

/// Windows are `size` long, begin at each multiple of `slide` and exclude their end. Tumbling ones
/// slide by their size.
struct Windows {
  Millis size;
  Millis slide;

  Millis first_end_after(Millis time) const { return last_multiple(time - size) + slide + size; }
  /// The latest start or end of a window up to `time`. All times from one such bound to the next
  /// lie in the same windows.
  Millis last_bound(Millis time) const {
    return std::max(last_multiple(time), first_end_after(time) - slide);
  }

  /// Tells weir what a step with these windows needs.
  void declare(StepOptions& options) const {
    options.prefer_event_clock(/*only=*/true);
    options.state_depends_on(std::to_string(size) + "/" + std::to_string(slide));
    options.delays_events_by(size);
  }

 private:
  Millis last_multiple(Millis time) const {
    const Millis past = time % slide;
    return time - past - (past < 0 ? slide : 0);
  }
};

}  // namespace weir::api
