#pragma once

#include "messages/bytes.hpp"
#include "messages/varint.hpp"

// Integers in as few bytes as they need, for state that is kept by the million. They do not sort.

namespace weir {

template <std::integral... T>
void put_varints(std::string& out, T... values) {
  (put_zigzag(out, static_cast<int64_t>(values)), ...);
}

template <std::integral T = int64_t>
T get_varint(ByteReader& in) {
  uint64_t bits = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint64_t byte = in.get<uint8_t>();
    bits |= (byte & 0x7F) << shift;
    if (byte < 0x80) return static_cast<T>(from_zigzag(bits));
  }
  throw FormatError("a number is too long");
}

/// A view with a null data pointer is read back as one.
inline void put_short_text(std::string& out, std::string_view text) {
  put_varints(out, text.data() == nullptr ? -1 : std::ssize(text));
  out += text;
}

inline std::string_view get_short_text(ByteReader& in) {
  const int64_t size = get_varint(in);
  return size < 0 ? std::string_view{} : in.take(static_cast<size_t>(size));
}

}  // namespace weir
