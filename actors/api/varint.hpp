#pragma once

#include <algorithm>

#include "messages/bytes.hpp"
#include "messages/varint.hpp"

// Integers in as few bytes as they need, for state that is kept by the million. They do not sort.

namespace weir {

template <std::integral... T>
void put_varints(std::string& out, T... values) {
  std::array<char, longest_varint * sizeof...(T)> bytes;
  char* end = bytes.data();
  ((end = write_varint(end, to_zigzag(static_cast<int64_t>(values)))), ...);
  out.append(bytes.data(), static_cast<size_t>(end - bytes.data()));
}

template <std::integral T = int64_t>
T get_varint(ByteReader& in) {
  const std::string_view rest = ByteReader(in).take(std::min(in.left(), longest_varint));
  uint64_t bits = 0;
  for (size_t at = 0; at < rest.size(); ++at) {
    const uint64_t byte = static_cast<uint8_t>(rest[at]);
    bits |= (byte & 0x7F) << (7 * at);
    if (byte >= 0x80) continue;
    in.take(at + 1);
    return static_cast<T>(from_zigzag(bits));
  }
  throw FormatError("a number ends early or is too long");
}

/// A view with a null data pointer is read back as one.
inline void put_short_text(std::string& out, std::string_view text) {
  put_zigzag(out, text.data() == nullptr ? -1 : std::ssize(text));
  if (!text.empty()) out += text;
}

inline std::string_view get_short_text(ByteReader& in) {
  const int64_t size = get_varint(in);
  return size < 0 ? std::string_view{} : in.take(static_cast<size_t>(size));
}

}  // namespace weir
