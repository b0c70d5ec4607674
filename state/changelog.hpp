#pragma once

// What a changelog partition holds: heads, claims and the records of keyed steps.
// docs/formats.md gives their bytes.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "messages/bytes.hpp"
#include "messages/head.hpp"

namespace weir {

/// Stamped in every head and in the local store.
inline constexpr uint32_t state_format = 1;

// A step's key starts with the high byte of a length, which is zero.
inline constexpr std::string_view head_key = "head";
inline constexpr std::string_view claim_key = "claim";

std::string encode_head(const Head& head);

/// Throws FormatError for malformed bytes and for a newer format.
Head decode_head(std::string_view bytes);

/// Why a format is refused, and what to do about it.
std::string format_refusal(uint32_t found, uint32_t own);

/// The records of one keyed step in one state epoch.
struct StateSpace {
  std::string step;
  uint32_t epoch = 0;

  bool operator==(const StateSpace&) const = default;
};

/// None for the head, a claim and anything else that is no step's key.
std::optional<StateSpace> space_of(std::string_view key);

}  // namespace weir
