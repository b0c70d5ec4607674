#pragma once

#include "actors/joins/stored.hpp"

namespace weir::joins {

inline std::string_view json_of(const HeldEvent& event, Context& context) {
  return event.json.empty() ? context.json(context.unpack(event.packed)) : event.json;
}

inline Half half_of(const Place& place, const HeldEvent& event, Context& context) {
  return {place.time, event.timestamp, json_of(event, context)};
}

/// The events that one side of the current key holds, by time. It keeps the ledger: each event is
/// `held` until it is first paired or leaves on a port.
class HeldEvents {
 public:
  /// `size` is this side's figure in the key's summary.
  HeldEvents(KeyedStore& store, const std::string& name, uint64_t& size)
      : events_(store, name), size_(size) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool contains(const Place& place) const { return !empty() && events_.contains(place); }
  Half half(const Place& place, Context& context) const {
    return half_of(place, events_.get(place).value(), context);
  }

  /// The earliest with a time in [from, to).
  std::optional<Place> first(Millis from = never, Millis to = forever) const;
  /// The first of those with the latest time in [from, to).
  std::optional<Place> latest(Millis from, Millis to) const;
  /// Calls `visit(place, event)` as MapState does.
  template <class Visit>
  void for_each(const Place& from, Millis to, Visit visit) const {
    if (empty()) return;
    const bool is_all = from.time == never && to == forever;
    is_all ? events_.for_each(visit) : events_.for_each(from, {to}, visit);
  }

  void hold(const Place& place, const Event& event, std::string_view json, bool is_paired,
            Context& context);
  void mark_paired(const Place& place, HeldEvent event, Context& context);
  void mark_paired(const Place& place, Context& context);
  /// Pairs all events before `to`, and lets go of those before `keep_from`.
  Halves pair_all(Millis to, Millis keep_from, Context& context);

  /// Lets go of an event. It leaves on `port` unless it has been paired.
  void release(const Place& place, const HeldEvent& event, api::Port port, Context& context);
  void release(const Place& place, api::Port port, Context& context);
  /// Of the events before `to`, sends those past the first `limit` to `overflow`, a bounded number
  /// a call. Returns whether there were any.
  bool shed_overflow(Millis to, size_t limit, Context& context);
  /// The last events to leave stay stored until this is called, since clearing the whole key is
  /// cheaper and often follows.
  void erase_leftovers() {
    if (empty()) events_.clear();
  }

 private:
  MapState<Place, HeldEvent> events_;
  uint64_t& size_;
};

}  // namespace weir::joins
