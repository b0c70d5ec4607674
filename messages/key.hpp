#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "messages/arena.hpp"
#include "messages/position.hpp"
#include "messages/text_buffer.hpp"
#include "messages/value.hpp"

// These encodings and hashes decide where stored state lives: they never change.

namespace weir {

/// Appends a value's type, length and canonical form. Two values give the same bytes exactly when
/// they are equal: 1 is 1.0 but not "1", and the order of an object's members does not count.
template <Text Out>
void append_key_part(Out& key, Value value, Arena& arena);

/// An encoded key as JSON: its one part, or a list of them. Nothing if a part is not UTF-8.
std::optional<std::string> key_json(std::string_view key);

/// An encoded key as that of a record: a lone string's bytes, or else JSON.
std::string_view key_bytes(std::string_view key, Arena& arena);

/// The text of a key whose only part is a string.
std::optional<std::string_view> sole_string(std::string_view key);

/// What stands for a key in dedup state.
struct Fingerprint {
  uint64_t low = 0;
  uint64_t high = 0;

  auto operator<=>(const Fingerprint&) const = default;
};

Fingerprint fingerprint(std::string_view key, uint64_t seed);

ShardId shard_of_key(std::string_view key, ShardId shards);

/// The shard that takes an input's events that have no key, and counts its route's work.
ShardId home_shard(const Input& input, ShardId shards);

}  // namespace weir
