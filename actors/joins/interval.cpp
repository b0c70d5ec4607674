// A left event's partners are the right events from `before` it to `after` it, both included.

#include "actors/joins/join.hpp"
#include "actors/joins/kinds.hpp"

namespace weir::joins {
namespace {

enum class Pick : uint8_t { all, latest, nearest };

struct Settings {
  Millis before;
  Millis after;
  Pick pick;
};

/// Few, since a whole batch of events arrives between two chances to commit.
constexpr size_t partners_on_arrival = 16;
constexpr size_t partners_per_piece = 1024;

class Interval final : public Join {
 public:
  Interval(KeyedStore& store, const Settings& settings)
      : Join(store, out), settings_(settings), unfinished_(store, "unfinished") {}

 private:
  void take(Arrival arrival, Context& context) override {
    const auto& [side, event, json, place] = arrival;
    bool is_paired = false;
    if (settings_.pick == Pick::all && !sides_[opposite(side)].empty()) {
      is_paired =
          pair_with_earlier(side, place, {place.time, event.record->timestamp, json},
                            {first_partner_time(side, place)}, partners_on_arrival, context);
    }
    hold(arrival, context, is_paired);
    key_.due = std::min(key_.due, expiry(side, place));
  }

  void settle(Context& context) override {
    if (const auto task = unfinished_.first_key()) {
      const Side side = task->first ? Side::right : Side::left;
      const Place from = unfinished_.get(*task).value();
      unfinished_.erase(*task);
      pair_with_earlier(side, task->second, sides_[side].half(task->second, context), from,
                        partners_per_piece, context);
      return;
    }
    if (const Expiry next = next_expiry(); next.time <= context.time()) {
      if (next.side == Side::left && settings_.pick != Pick::all) pick_partner(next.place, context);
      sides_[next.side].release(next.place, unpaired, context);
    }
    key_.due = next_expiry().time;
  }

  Millis first_partner_time(Side side, const Place& place) const {
    return place.time - (side == Side::left ? settings_.before : settings_.after);
  }
  Millis partners_end(Side side, const Place& place) const {
    return place.time + (side == Side::left ? settings_.after : settings_.before) + 1;
  }
  /// A right event stays until the last left one that could pick it has done so.
  Millis expiry(Side side, const Place& place) const {
    const bool awaits_pick = side == Side::right && settings_.pick != Pick::all;
    return partners_end(side, place) + (awaits_pick ? settings_.after : 0);
  }

  struct Expiry {
    Millis time = forever;
    Side side = Side::left;
    Place place;
  };

  /// Left goes first in a tie.
  Expiry next_expiry() const {
    Expiry next;
    for (const Side side : both_sides) {
      const auto first = sides_[side].first();
      if (first && expiry(side, *first) < next.time) next = {expiry(side, *first), side, *first};
    }
    return next;
  }

  /// The later arrival of the two emits a pair. What is left after `most` partners is due at once.
  /// Returns whether it found any.
  bool pair_with_earlier(Side side, const Place& place, const Half& own, const Place& from,
                         size_t most, Context& context) {
    HeldEvents& partners = sides_[opposite(side)];
    size_t seen = 0;
    partners.for_each(from, partners_end(side, place),
                      [&](const Place& at, const HeldEvent& event) {
                        if (seen++ == most) {
                          unfinished_.put({side == Side::right, place}, at);
                          key_.due = never;
                          return false;
                        }
                        if (at.arrival > place.arrival) return true;
                        const Half other = half_of(at, event, context);
                        pairs_.emit(out, side == Side::left ? own : other,
                                    side == Side::left ? other : own, context);
                        partners.mark_paired(at, event, context);
                        return true;
                      });
    return seen > 0;
  }

  void pick_partner(const Place& left, Context& context) {
    const Millis from = first_partner_time(Side::left, left);
    const Millis end = partners_end(Side::left, left);
    auto right = sides_.right.latest(from, settings_.pick == Pick::latest ? end : left.time);
    if (settings_.pick == Pick::nearest) {
      const auto later = sides_.right.first(left.time, end);
      if (!right || (later && later->time - left.time < left.time - right->time)) right = later;
    }
    if (!right) return;
    pairs_.emit(out, sides_.left.half(left, context), sides_.right.half(*right, context), context);
    sides_.left.mark_paired(left, context);
    sides_.right.mark_paired(*right, context);
  }

  Settings settings_;
  /// From an event, by whether it is a right one and its place, to the next partner to look at.
  MapState<std::pair<bool, Place>, Place> unfinished_;
};

}  // namespace

api::MakeTwoInput interval(StepOptions& options) {
  options.require("before");
  options.require("after");
  const std::vector<std::string> picks{"all", "latest", "nearest"};
  const size_t pick = options.choice("pick", picks).value_or(0);
  const Settings settings{options.duration("before", /*may_be_zero=*/true).value_or(0),
                          options.duration("after", /*may_be_zero=*/true).value_or(0),
                          static_cast<Pick>(pick)};
  options.prefer_event_clock(/*only=*/true);
  options.state_depends_on(settings.pick == Pick::all ? "all" : "one");
  options.delays_events_by(settings.before + settings.after + 1);
  return maker<Interval>(settings);
}

}  // namespace weir::joins
