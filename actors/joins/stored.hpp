#pragma once

#include <array>
#include <compare>

#include <boost/container/small_vector.hpp>

#include "actors/api/operator.hpp"
#include "actors/api/varint.hpp"

// What joins keep for a key. docs/join-formats.md gives the bytes.

namespace weir::joins {

using api::Context;
using api::Side;

enum Ports : api::Port { out, others, unpaired, overflow };
enum Counters : size_t { paired, repeated, held };

inline constexpr std::array both_sides{Side::left, Side::right};

inline Side opposite(Side side) {
  return side == Side::left ? Side::right : Side::left;
}

template <class T>
struct BySide {
  T& operator[](Side side) { return side == Side::left ? left : right; }
  const T& operator[](Side side) const { return side == Side::left ? left : right; }

  T left;
  T right;
};

struct KeySummary {
  BySide<uint64_t> events{};
  uint64_t arrivals = 0;
  uint64_t pairs_owed = 0;
  Millis due = forever;  ///< When the join next has something to settle.
};

/// An event's place in its side. Content breaks a tie in time, so that arrival order does not.
struct Place {
  Millis time = 0;
  uint64_t digest = 0;
  uint64_t arrival = 0;  ///< Tells identical events apart; 0 where they count once.

  auto operator<=>(const Place&) const = default;
};

/// Its views last until the next call on any state.
struct HeldEvent {
  bool is_paired = false;
  Millis arrived = 0;
  Millis timestamp = 0;
  std::string_view packed;
  /// Within `packed`. Empty if the JSON that a pair needs must be made again.
  std::string_view json;
};

/// What a pair needs of an event.
struct Half {
  Half(Millis time, Millis timestamp, std::string_view json)
      : time(time), timestamp(timestamp), json_(json.size(), boost::container::default_init) {
    copy_text(json_.data(), json);
  }

  std::string_view json() const { return {json_.data(), json_.size()}; }

  Millis time;
  Millis timestamp;

 private:
  boost::container::small_vector<char, 256> json_;
};

/// Most keys have an event or two a side, and those need no allocation.
using Halves = boost::container::small_vector<Half, 2>;

}  // namespace weir::joins

template <>
struct weir::Codec<weir::joins::KeySummary> {
  static void encode(std::string& out, const joins::KeySummary& key) {
    put_varints(out, key.events.left, key.events.right, key.arrivals, key.pairs_owed, key.due);
  }
  static joins::KeySummary decode(ByteReader& in) {
    return {{get_varint<uint64_t>(in), get_varint<uint64_t>(in)},
            get_varint<uint64_t>(in),
            get_varint<uint64_t>(in),
            get_varint(in)};
  }
};

/// It leaves out zeros at its end, so nothing may follow it.
template <>
struct weir::Codec<weir::joins::Place> {
  static void encode(std::string& out, const joins::Place& place) {
    encode_all(out, place.time);
    if (place.digest != 0 || place.arrival != 0) ByteWriter(out).put(place.digest);
    if (place.arrival != 0) ByteWriter(out).put(place.arrival);
  }
  static joins::Place decode(ByteReader& in) {
    const auto next = [&] { return in.done() ? 0 : in.get<uint64_t>(); };
    return {Codec<Millis>::decode(in), next(), next()};
  }
};

template <>
struct weir::Codec<weir::joins::HeldEvent> {
  static void encode(std::string& out, const joins::HeldEvent& event) {
    put_varints(out, event.is_paired, event.arrived, event.timestamp,
                event.json.data() - event.packed.data(), event.json.size());
    put_short_text(out, event.packed);
  }
  static joins::HeldEvent decode(ByteReader& in) {
    joins::HeldEvent event{get_varint<bool>(in), get_varint(in), get_varint(in)};
    const auto json_at = get_varint<size_t>(in);
    const auto json_size = get_varint<size_t>(in);
    event.packed = get_short_text(in);
    event.json = event.packed.substr(json_at, json_size);
    return event;
  }
};

template <>
struct weir::Codec<weir::joins::Half> {
  static void encode(std::string& out, const joins::Half& half) {
    put_varints(out, half.time, half.timestamp);
    put_short_text(out, half.json());
  }
  static joins::Half decode(ByteReader& in) {
    return {get_varint(in), get_varint(in), get_short_text(in)};
  }
};
