#include "messages/key.hpp"

#include <algorithm>

#include <xxhash.h>

#include "messages/bytes.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"

namespace weir {
namespace {

template <Text Out>
void append_number(BasicByteWriter<Out>& out, Value value) {
  if (const auto whole = exact_integer(value)) {
    out.put('i', *whole);
    return;
  }
  const Decimal decimal = Decimal::of(value);
  out.put(decimal.negative ? '-' : '+').put(decimal.exponent).put_text(decimal.digits);
}

[[gnu::noinline]] void append_container(Text auto& key, Value value, Arena& arena) {
  const bool is_object = value.is(Kind::object);
  auto members = json_members(value, arena);
  if (is_object) std::ranges::sort(members, {}, &JsonMember::name);
  BasicByteWriter out(key);
  out.put(is_object ? 'o' : 'a').put(static_cast<uint32_t>(members.size()));
  for (const JsonMember& member : members) {
    if (is_object) out.put_text(member.name);
    append_key_part(key, member.value, arena);
  }
}

bool append_part_json(std::string& json, ByteReader& in) {
  const char type = in.get<char>();
  if (type == 's') return append_json(json, Value::string(in.get_text()));
  if (type == 'i') return append_json(json, Value::integer(in.get<int64_t>()));
  if (type == '+' || type == '-') {
    const auto exponent = in.get<int64_t>();
    json += Decimal{type == '-', std::string(in.get_text()), exponent}.text();
    return true;
  }
  if (type != 'o' && type != 'a')
    return append_json(json, type == 'n' ? Value::null() : Value::boolean(type == 't'));
  json += type == 'o' ? '{' : '[';
  for (auto left = in.get<uint32_t>(); left > 0; --left) {
    if (type == 'o') {
      append_json_string(json, in.get_text());
      json += ':';
    }
    append_part_json(json, in);  // It came from JSON, so it is UTF-8.
    if (left > 1) json += ',';
  }
  json += type == 'o' ? '}' : ']';
  return true;
}

}  // namespace

std::optional<std::string> key_json(std::string_view key) {
  std::string json;
  size_t parts = 0;
  for (ByteReader in(key); !in.done(); ++parts) {
    if (parts > 0) json += ',';
    if (!append_part_json(json, in)) return std::nullopt;
  }
  return parts == 1 ? json : "[" + json + "]";
}

std::optional<std::string_view> sole_string(std::string_view key) {
  if (ByteReader in(key); in.get<char>() == 's') {
    if (const auto text = in.get_text(); in.done()) return text;
  }
  return std::nullopt;
}

std::string_view key_bytes(std::string_view key, Arena& arena) {
  if (const auto text = sole_string(key)) return arena.copy(*text);
  return arena.copy(key_json(key).value_or(std::string(key)));
}

template <Text Out>
void append_key_part(Out& key, Value value, Arena& arena) {
  BasicByteWriter out(key);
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

template void append_key_part(std::string&, Value, Arena&);
template void append_key_part(TextBuffer&, Value, Arena&);

[[gnu::flatten]] Fingerprint fingerprint(std::string_view key, uint64_t seed) {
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
