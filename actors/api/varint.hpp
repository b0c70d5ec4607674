#pragma once

#include <bit>

#include "messages/bytes.hpp"
#include "messages/varint.hpp"

// Integers in as few bytes as they need, for state that is kept by the million. They do not sort.

namespace weir {

template <std::integral... T>
char* write_varints(char* to, T... values) {
  ((to = write_varint(to, to_zigzag(static_cast<int64_t>(values)))), ...);
  return to;
}

template <std::integral... T>
void put_varints(std::string& out, T... values) {
  std::array<char, longest_varint * sizeof...(T)> bytes;
  out += std::string_view(bytes.data(), write_varints(bytes.data(), values...));
}

template <std::integral... T>
void put_varints(TextBuffer& out, T... values) {
  const size_t start = out.size();
  out.resize(start + longest_varint * sizeof...(T));
  out.resize(static_cast<size_t>(write_varints(out.data() + start, values...) - out.data()));
}

namespace detail {

/// `bits` are those of its first byte.
[[gnu::always_inline]] inline uint64_t finish_varint(ByteReader& in, uint64_t bits) {
  // Times take six bytes. Each step here closes the gaps between neighbouring groups of bits.
  if (in.left() >= sizeof(uint64_t)) {
    auto word = boost::endian::endian_reverse(ByteReader(in).get<uint64_t>());
    if (const uint64_t ends = ~word & 0x8080808080808080) {
      in.take(static_cast<size_t>(std::countr_zero(ends) + 1) / 8);
      word &= ends ^ (ends - 1);
      word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1U;
      word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2U;
      word = (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4U;
      return bits | word << 7U;
    }
  }
  for (size_t shift = 7; shift < 7 * longest_varint; shift += 7) {
    const uint64_t byte = in.get<uint8_t>();
    bits |= (byte & 0x7F) << shift;
    if (byte < 0x80) return bits;
  }
  throw FormatError("a number is too long");
}

}  // namespace detail

template <std::integral T = int64_t>
[[gnu::always_inline]] inline T get_varint(ByteReader& in) {
  const uint64_t first = in.get<uint8_t>();
  return static_cast<T>(
      from_zigzag(first < 0x80 ? first : detail::finish_varint(in, first & 0x7F)));
}

/// A view with a null data pointer is read back as one.
void put_short_text(Text auto& out, std::string_view text) {
  put_varints(out, text.data() == nullptr ? -1 : std::ssize(text));
  if (!text.empty()) out += text;
}

inline std::string_view get_short_text(ByteReader& in) {
  const int64_t size = get_varint(in);
  return size < 0 ? std::string_view{} : in.take(static_cast<size_t>(size));
}

}  // namespace weir
