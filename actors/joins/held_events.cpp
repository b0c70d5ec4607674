#include "actors/joins/held_events.hpp"

#include <numeric>

namespace weir::joins {
namespace {

/// Making an event's JSON again costs far more time than storing it, but it doubles the state.
constexpr size_t longest_noted_json = 512;

void count_paired(Context& context, int64_t events) {
  context.count(held, -events);
  context.count(paired, events);
}

}  // namespace

std::optional<Place> HeldEvents::first(Millis from, Millis to) const {
  std::optional<Place> found;
  for_each({from}, to, [&](const Place& place, const HeldEvent&) {
    found = place;
    return false;
  });
  return found;
}

/// A map is read forwards only, so this bisects the span of time.
std::optional<Place> HeldEvents::latest(Millis from, Millis to) const {
  std::optional<Place> found;
  while (const auto next = from < to ? first(from, to) : std::nullopt) {
    const Millis middle = std::midpoint(next->time + 1, to);
    found = first(middle, to);
    if (!found) {
      found = next;
      to = middle;
    }
    from = found->time + 1;
  }
  return found;
}

void HeldEvents::hold(const Place& place, const Event& event, std::string_view json, bool is_paired,
                      Context& context) {
  const bool is_noted = json.size() <= longest_noted_json && json != event.value;
  const std::string_view packed = context.pack_with(event, is_noted ? json : "");
  const size_t json_at = is_noted ? packed.size() - json.size() : packed.find(json);
  const std::string_view within = packed.substr(std::min(json_at, packed.size()), json.size());
  events_.put(place, {is_paired, context.now(), event.record->timestamp, packed, within});
  ++size_;
  context.count(is_paired ? paired : held, 1);
}

void HeldEvents::mark_paired(const Place& place, HeldEvent event, Context& context) {
  if (std::exchange(event.is_paired, true)) return;
  events_.put(place, event);
  count_paired(context, 1);
}

void HeldEvents::mark_paired(const Place& place, Context& context) {
  mark_paired(place, events_.get(place).value(), context);
}

Halves HeldEvents::pair_all(Millis to, Millis keep_from, Context& context) {
  Halves halves;
  size_t leaving = 0;
  for_each({never}, to, [&](const Place& place, const HeldEvent& event) {
    halves.emplace_back(place.time, event.timestamp, json_of(event, context));
    if (place.time >= keep_from) {
      mark_paired(place, event, context);
    } else {
      if (!event.is_paired) count_paired(context, 1);
      ++leaving;
    }
    return halves.size() < size_;
  });
  if (leaving > 0 && leaving < size_) {
    for_each({never}, std::min(to, keep_from),
             [&](const Place& place, const HeldEvent&) { events_.erase(place); });
  }
  size_ -= leaving;
  return halves;
}

void HeldEvents::release(const Place& place, const HeldEvent& event, api::Port port,
                         Context& context) {
  if (!event.is_paired) {
    context.emit(port, context.unpack(event.packed));
    context.count(held, -1);
  }
  if (--size_ > 0) events_.erase(place);
}

void HeldEvents::release(const Place& place, api::Port port, Context& context) {
  release(place, events_.get(place).value(), port, context);
}

bool HeldEvents::shed_overflow(Millis to, size_t limit, Context& context) {
  if (size() <= limit) return false;
  // Each call passes over the first `limit` again, so it sheds at least as many.
  const size_t most = limit + std::max<size_t>(limit, 256);
  size_t seen = 0;
  for_each({never}, to, [&](const Place& place, const HeldEvent& event) {
    if (++seen > limit) release(place, event, overflow, context);
    return seen < most;
  });
  return seen > limit;
}

}  // namespace weir::joins
