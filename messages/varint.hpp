#pragma once

#include <array>
#include <cstdint>
#include <string>

// Integers in as few bytes as they need, as Avro, Protobuf and weir's stored state all spell them.

namespace weir {

inline uint64_t to_zigzag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1U) ^ static_cast<uint64_t>(value >> 63U);
}

inline int64_t from_zigzag(uint64_t bits) {
  return static_cast<int64_t>((bits >> 1U) ^ -(bits & 1U));
}

inline constexpr size_t longest_varint = 10;

/// Seven bits a byte, lowest first. Returns its end.
inline char* write_varint(char* to, uint64_t bits) {
  for (; bits >= 0x80; bits >>= 7U) *to++ = static_cast<char>(bits | 0x80U);
  *to = static_cast<char>(bits);
  return to + 1;
}

inline void put_varint(std::string& out, uint64_t bits) {
  if (bits < 0x80) return out.push_back(static_cast<char>(bits));
  std::array<char, longest_varint> bytes;
  out.append(bytes.data(), static_cast<size_t>(write_varint(bytes.data(), bits) - bytes.data()));
}

inline void put_zigzag(std::string& out, int64_t value) {
  put_varint(out, to_zigzag(value));
}

}  // namespace weir
