// A session is a key's events, of both sides, that follow each other by at most `gap`.

#include "actors/joins/join.hpp"
#include "actors/joins/kinds.hpp"

namespace weir::joins {
namespace {

struct Settings {
  Millis gap;
  size_t limit;
};

class Session final : public Join {
 public:
  Session(KeyedStore& store, const Settings& settings)
      : Join(store, out), settings_(settings), starts_(store, "sessions") {}

 private:
  void take(Arrival arrival, Context& context) override {
    Millis start = arrival.place.time;
    Millis end = start + settings_.gap + 1;
    starts_.for_each_from(start + 1, [&](Millis other_end, Millis other_start) {
      if (other_start >= end) return false;
      start = std::min(start, other_start);
      end = std::max(end, other_end);
      starts_.erase(other_end);
      return true;
    });
    starts_.put(end, start);
    hold(arrival, context);
    // A session that grows keeps its timer, which moves on when it fires.
    key_.due = std::min(key_.due, end);
  }

  void settle(Context& context) override {
    if (starts_.contains(key_.due)) {
      if (!close_window(key_.due, key_.due, settings_.limit, context)) return;
      starts_.erase(key_.due);
    }
    key_.due = starts_.first_key().value_or(forever);
  }

  Settings settings_;
  /// Of each open session, by its end: the first time that would not extend it.
  MapState<Millis, Millis> starts_;
};

}  // namespace

api::MakeTwoInput session(StepOptions& options) {
  const Settings settings{required_duration(options, "gap"), read_limit(options)};
  options.prefer_event_clock(/*only=*/true);
  options.delays_events_by(settings.gap + 1);
  return maker<Session>(settings);
}

}  // namespace weir::joins
