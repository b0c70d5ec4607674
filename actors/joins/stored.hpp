#pragma once

#include <array>
#include <compare>

#include "actors/api/operator.hpp"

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
  BySide<uint32_t> events{};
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
  std::string_view json;
};

/// What a pair needs of an event.
struct Half {
  Millis time = 0;
  Millis timestamp = 0;
  std::string json;
};

}  // namespace weir::joins

template <>
struct weir::Codec<weir::joins::KeySummary> {
  static void encode(std::string& out, const joins::KeySummary& key) {
    ByteWriter(out).put(key.events.left, key.events.right, key.arrivals, key.pairs_owed, key.due);
  }
  static joins::KeySummary decode(ByteReader& in) {
    return {{in.get<uint32_t>(), in.get<uint32_t>()},
            in.get<uint64_t>(),
            in.get<uint64_t>(),
            in.get<Millis>()};
  }
};

template <>
struct weir::Codec<weir::joins::Place> {
  static void encode(std::string& out, const joins::Place& place) {
    encode_all(out, place.time, place.digest);
    if (place.arrival != 0) encode_all(out, place.arrival);
  }
  /// It must come last.
  static joins::Place decode(ByteReader& in) {
    return {Codec<Millis>::decode(in), in.get<uint64_t>(), in.done() ? 0 : in.get<uint64_t>()};
  }
};

/// The JSON is most often the payload itself, and is then not stored twice.
template <>
struct weir::Codec<weir::joins::HeldEvent> {
  static void encode(std::string& out, const joins::HeldEvent& event) {
    const auto json_at = static_cast<int32_t>(event.packed.find(event.json));
    ByteWriter(out)
        .put(uint8_t{event.is_paired}, event.arrived, event.timestamp, json_at,
             static_cast<uint32_t>(event.json.size()))
        .put_text(event.packed);
    if (json_at < 0) out += event.json;
  }
  static joins::HeldEvent decode(ByteReader& in) {
    joins::HeldEvent event{in.get<uint8_t>() != 0, in.get<Millis>(), in.get<Millis>()};
    const auto json_at = in.get<int32_t>();
    const auto json_size = in.get<uint32_t>();
    event.packed = in.get_text();
    event.json = json_at < 0 ? in.take(json_size)
                             : event.packed.substr(static_cast<size_t>(json_at), json_size);
    return event;
  }
};

template <>
struct weir::Codec<weir::joins::Half> {
  static void encode(std::string& out, const joins::Half& half) {
    ByteWriter(out).put(half.time, half.timestamp).put_text(half.json);
  }
  static joins::Half decode(ByteReader& in) {
    return {in.get<Millis>(), in.get<Millis>(), std::string(in.get_text())};
  }
};
