#include "actors/joins/join.hpp"

#include <xxhash.h>

namespace weir::joins {

Join::Join(KeyedStore& store, api::Port product_port)
    : sides_{{store, "l", key_.events.left}, {store, "r", key_.events.right}},
      pairs_(store, product_port, key_.pairs_owed),
      store_(store),
      summary_(store, "s") {}

void Join::on_event(Side side, const Event& event, Context& context) {
  // This throws for an event that no pair could hold, so it comes before any change.
  const std::string_view json = context.json(event);
  key_ = summary_.get().value_or(KeySummary{});
  const Millis timer_before = timer();
  const Place place{context.time(), XXH3_64bits(json.data(), json.size()), ++key_.arrivals};
  take({side, event, json, place}, context);
  save(timer_before, context);
}

void Join::on_timer(TimeDomain /*domain*/, Context& context) {
  key_ = summary_.get().value();
  key_.pairs_owed > 0 ? pairs_.pay_piece(context) : settle(context);
  if (timer() != forever) {
    for (const Side side : both_sides) sides_[side].erase_leftovers();
  }
  save(forever, context);
}

void Join::save(Millis timer_before, Context& context) {
  if (timer() != timer_before) {
    if (timer_before != forever) context.cancel_timer(context.clock(), timer_before);
    if (timer() != forever) context.set_timer(context.clock(), timer());
  }
  timer() == forever ? store_.clear_key() : summary_.set(key_);
}

Millis Join::earliest() const {
  constexpr Place none{forever};
  return std::min(sides_.left.first().value_or(none), sides_.right.first().value_or(none)).time;
}

bool Join::shed_overflow(Millis to, size_t limit, Context& context) {
  return sides_.left.shed_overflow(to, limit, context) ||
         sides_.right.shed_overflow(to, limit, context);
}

bool Join::close_window(Millis end, Millis keep_from, size_t limit, Context& context) {
  if (shed_overflow(end, limit, context)) return false;
  if (sides_.left.first(never, end) && sides_.right.first(never, end)) {
    pairs_.begin_product({sides_.left.pair_all(end, keep_from, context),
                          sides_.right.pair_all(end, keep_from, context)},
                         std::nullopt, context);
    return true;
  }
  for (const Side side : both_sides) {
    sides_[side].for_each({never}, keep_from, [&](const Place& place, const HeldEvent& event) {
      sides_[side].release(place, event, unpaired, context);
    });
  }
  return true;
}

}  // namespace weir::joins
