#include "messages/key.hpp"

#include <algorithm>

#include <xxhash.h>

#include "messages/bytes.hpp"
#include "messages/json_reader.hpp"
#include "messages/number.hpp"

namespace weir {
namespace {

void append_number(ByteWriter& out, Value value) {
  if (const auto whole = exact_integer(value)) {
    out.put('i').put(*whole);
    return;
  }
  const Decimal decimal = Decimal::of(value);
  out.put(decimal.negative ? '-' : '+').put(decimal.exponent).put_text(decimal.digits);
}

void append_container(std::string& key, Value value, Arena& arena) {
  const bool is_object = value.is(Kind::object);
  auto members = json_members(value, arena);
  if (is_object) std::ranges::sort(members, {}, &JsonMember::name);
  ByteWriter out(key);
  out.put(is_object ? 'o' : 'a').put(static_cast<uint32_t>(members.size()));
  for (const JsonMember& member : members) {
    if (is_object) out.put_text(member.name);
    append_key_part(key, member.value, arena);
  }
}

}  // namespace

void append_key_part(std::string& key, Value value, Arena& arena) {
  ByteWriter out(key);
  if (value.is(Kind::string)) {
    out.put('s').put_text(value.text().empty() ? "" : value.text());
  } else if (value.is_numeric()) {
    append_number(out, value);
  } else if (value.is(Kind::boolean)) {
    out.put(value.as_boolean() ? 't' : 'f');
  } else if (value.is(Kind::array) || value.is(Kind::object)) {
    append_container(key, value, arena);
  } else {
    out.put('n');
  }
}

Fingerprint fingerprint(std::string_view key, uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(key.data(), key.size(), seed);
  return {hash.low64, hash.high64};
}

ShardId shard_of_key(std::string_view key, ShardId shards) {
  return static_cast<ShardId>(XXH3_64bits(key.data(), key.size()) % shards);
}

ShardId home_shard(const Input& input, ShardId shards) {
  const ShardId first = shard_of_key(input.file.empty() ? input.topic : input.file, shards);
  return (first + static_cast<ShardId>(input.partition)) % shards;
}

}  // namespace weir
