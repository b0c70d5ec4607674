#pragma once

#include "actors/joins/held_events.hpp"
#include "actors/joins/pairs.hpp"

namespace weir::joins {

/// What all kinds of join share. A key has one timer, at its summary's `due`.
class Join : public api::TwoInputOperator {
 public:
  /// `product_port` takes the pairs of Pairs::begin_product.
  Join(KeyedStore& store, api::Port product_port);

  void on_event(Side side, const Event& event, Context& context) final;
  void on_timer(TimeDomain domain, Context& context) final;

 protected:
  struct Arrival {
    Side side;
    const Event& event;
    std::string_view json;
    Place place;
  };

  virtual void take(Arrival arrival, Context& context) = 0;
  /// Does a bounded part of what is due. Unless it moves `due`, it is called again. Events are held
  /// only in `take`, and let go of only here.
  virtual void settle(Context& context) = 0;

  void hold(const Arrival& arrival, Context& context, bool is_paired = false) {
    sides_[arrival.side].hold(arrival.place, arrival.event, arrival.json, is_paired, context);
  }
  /// The earliest time of an event on either side, or `forever`.
  Millis earliest() const;
  /// Returns whether either side had too many events before `to`; it may have more.
  bool shed_overflow(Millis to, size_t limit, Context& context);
  /// Pairs the first `limit` events a side before `end`, and lets go of those before `keep_from`.
  /// False if it must be called again.
  bool close_window(Millis end, Millis keep_from, size_t limit, Context& context);

  KeySummary key_;
  BySide<HeldEvents> sides_;
  Pairs pairs_;

 private:
  Millis timer() const { return key_.pairs_owed > 0 ? never : key_.due; }
  void save(Millis timer_before, Context& context);

  KeyedStore& store_;
  ValueState<KeySummary> summary_;
};

/// What makes a join of one kind from its settings.
template <class JoinOfKind, class Settings>
api::MakeTwoInput maker(Settings settings) {
  return [settings](KeyedStore& store) { return std::make_unique<JoinOfKind>(store, settings); };
}

}  // namespace weir::joins
