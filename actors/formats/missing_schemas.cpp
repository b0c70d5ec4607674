#include "actors/formats/missing_schemas.hpp"

#include <algorithm>

namespace weir {
namespace {

/// A longer gap between answers is an outage, which shows nothing about the schema.
constexpr Millis longest_gap = 2'000;

/// Registries count up from a small number, while most bytes that are no frame spell a huge one.
bool is_likely(int32_t id) {
  return id > 0 && id < 1 << 24;
}

}  // namespace

MissingSchemas::Verdict MissingSchemas::note_missing(int32_t id, Millis asked) {
  std::erase_if(doubts_, [&](auto& entry) { return asked - entry.second.last_asked >= memory; });
  if (!doubts_.contains(id) && !may_wait_for(id, asked)) return Verdict::assumed;
  Doubt& doubt = doubts_.try_emplace(id, Doubt{asked, asked}).first->second;
  doubt.missing_for += std::clamp<Millis>(asked - doubt.last_asked, 0, longest_gap);
  doubt.last_asked = std::max(doubt.last_asked, asked);
  return doubt.missing_for < doubt_lasts ? Verdict::in_doubt : Verdict::confirmed;
}

/// Unlikely ids are rationed apart, so that they cannot use up the waits of likely ones.
bool MissingSchemas::may_wait_for(int32_t id, Millis now) const {
  const auto waits = std::ranges::count_if(doubts_, [&](const auto& entry) {
    return is_likely(entry.first) == is_likely(id) && now - entry.second.first_asked < memory;
  });
  return waits < (is_likely(id) ? 3 : 1);
}

}  // namespace weir
