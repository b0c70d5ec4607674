// A round of a key begins when both sides have an event, and ends `wait` later.

#include <algorithm>

#include "actors/joins/join.hpp"
#include "actors/joins/kinds.hpp"

namespace weir::joins {
namespace {

struct Settings {
  Millis wait;
  Millis ttl;
  size_t limit;
};

/// Both sides are sorted by time. Of equally near pairs, it is the first in that order.
Pairs::Cell nearest_cell(const BySide<Halves>& halves) {
  const auto& [lefts, rights] = halves;
  const auto first_from = [&rights = rights](Millis time) {
    return static_cast<size_t>(std::ranges::lower_bound(rights, time, {}, &Half::time) -
                               rights.begin());
  };
  Pairs::Cell best;
  Millis least = forever;
  for (size_t left = 0; left < lefts.size(); ++left) {
    const size_t after = first_from(lefts[left].time);
    const size_t before = after == 0 ? 0 : first_from(rights[after - 1].time);
    for (const size_t right : {before, after}) {
      if (right == rights.size()) continue;
      const Millis diff = std::abs(lefts[left].time - rights[right].time);
      if (diff >= least) continue;
      least = diff;
      best = {left, right};
    }
  }
  return best;
}

class Nearest final : public Join {
 public:
  Nearest(KeyedStore& store, const Settings& settings) : Join(store, others), settings_(settings) {}

 private:
  void take(Arrival arrival, Context& context) override {
    arrival.place.arrival = 0;
    if (sides_[arrival.side].contains(arrival.place)) return context.count(repeated, 1);
    if (context.clock() == TimeDomain::processing) return take_as_it_comes(arrival, context);
    hold(arrival, context);
    key_.due = next_by_event_time().time;
  }

  void settle(Context& context) override {
    if (context.clock() == TimeDomain::event) return settle_by_event_time(context);
    key_.due = forever;
    if (!sides_.left.empty() && !sides_.right.empty()) return end_round(forever, context);
    HeldEvents& lone = sides_[sides_.left.empty() ? Side::right : Side::left];
    lone.for_each({never}, forever, [&](const Place& place, const HeldEvent& event) {
      const Millis expiry = event.arrived + settings_.ttl;
      if (expiry <= context.time()) return lone.release(place, event, unpaired, context);
      key_.due = std::min(key_.due, expiry);
    });
  }

  void take_as_it_comes(const Arrival& arrival, Context& context) {
    const HeldEvents& own = sides_[arrival.side];
    if (own.size() >= settings_.limit) return context.emit(overflow, arrival.event);
    if (own.empty()) {
      const bool is_alone = sides_[opposite(arrival.side)].empty();
      key_.due = context.now() + (is_alone ? settings_.ttl : settings_.wait);
    }
    hold(arrival, context);
  }

  /// The end of a round, or else the expiry of one event.
  struct Turn {
    Millis time = forever;
    std::optional<std::pair<Side, Place>> expiring;
  };

  /// What would come next if events had arrived in order of time. Only events before that moment
  /// bear on it, so it is final once the watermark gets there; later ones wait for later rounds.
  Turn next_by_event_time() const {
    constexpr Place none{forever};
    const BySide<Place> first{sides_.left.first().value_or(none),
                              sides_.right.first().value_or(none)};
    const Side early = first.left.time <= first.right.time ? Side::left : Side::right;
    if (first[early] == none) return {};
    const Millis expiry = first[early].time + settings_.ttl;
    const Millis met = first[opposite(early)].time;
    return met < expiry ? Turn{met + settings_.wait} : Turn{expiry, {{early, first[early]}}};
  }

  void settle_by_event_time(Context& context) {
    // It is later than the timer only if the config has changed.
    if (const Turn turn = next_by_event_time(); turn.time <= context.time()) {
      if (shed_overflow(turn.time, settings_.limit, context)) return;
      if (turn.expiring) {
        sides_[turn.expiring->first].release(turn.expiring->second, unpaired, context);
      } else {
        end_round(turn.time, context);
      }
    }
    key_.due = next_by_event_time().time;
  }

  void end_round(Millis end, Context& context) {
    const BySide<Halves> halves{sides_.left.pair_all(end, end, context),
                                sides_.right.pair_all(end, end, context)};
    const Pairs::Cell best = nearest_cell(halves);
    pairs_.emit(out, halves.left[best.first], halves.right[best.second], context);
    pairs_.begin_product(halves, best, context);
  }

  Settings settings_;
};

}  // namespace

api::MakeTwoInput nearest(StepOptions& options) {
  const Settings settings{required_duration(options, "wait"), required_duration(options, "ttl"),
                          read_limit(options)};
  options.require_time();
  options.delays_events_by(settings.ttl + settings.wait);
  return maker<Nearest>(settings);
}

}  // namespace weir::joins
