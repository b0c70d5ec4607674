#include "actors/api/windows.hpp"
#include "actors/joins/join.hpp"
#include "actors/joins/kinds.hpp"

namespace weir::joins {
namespace {

struct Settings : api::Windows {
  size_t limit;
};

/// An event is stored once, however many windows it is in. `due` is the end of the next window.
class Sliding final : public Join {
 public:
  Sliding(KeyedStore& store, const Settings& settings) : Join(store, out), settings_(settings) {}

 private:
  void take(Arrival arrival, Context& context) override {
    const Millis end = settings_.first_end_after(arrival.place.time);
    const bool is_between_windows = arrival.place.time < end - settings_.size;
    if (is_between_windows) return context.emit(unpaired, arrival.event);
    hold(arrival, context);
    key_.due = std::min(key_.due, end);
  }

  void settle(Context& context) override {
    const Millis end = key_.due;
    const Millis next_start = end - settings_.size + settings_.slide;
    if (!close_window(end, std::min(next_start, end), settings_.limit, context)) return;
    const Millis first = earliest();
    key_.due = first == forever ? forever : settings_.first_end_after(std::max(first, end));
  }

  Settings settings_;
};

api::MakeTwoInput windows(StepOptions& options, Millis size, Millis slide) {
  const Settings settings{{size, slide}, read_limit(options)};
  settings.declare(options);
  return maker<Sliding>(settings);
}

}  // namespace

api::MakeTwoInput tumbling(StepOptions& options) {
  const Millis size = required_duration(options, "size");
  return windows(options, size, size);
}

api::MakeTwoInput sliding(StepOptions& options) {
  const Millis size = required_duration(options, "size");
  return windows(options, size, required_duration(options, "slide"));
}

}  // namespace weir::joins
