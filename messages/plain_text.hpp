#pragma once

#include <array>
#include <bit>

#include "messages/text.hpp"

namespace weir {

/// Whether it is ASCII that JSON holds with no escape.
inline bool is_plain_ascii(std::string_view text) {
  using Vector [[gnu::vector_size(16)]] = int8_t;
  // The bytes are signed, so those past ASCII are below the space too.
  const auto is_special = [](auto bytes) {
    return (bytes < ' ') | (bytes == '"') | (bytes == '\\');
  };
  if (text.empty()) return true;

  // Short text is gathered from pieces that may overlap.
  using Halves = std::array<uint64_t, 2>;
  const char* first = text.data();
  const char* end = first + text.size();
  const auto ends = [&] {
    if (text.size() >= sizeof(Vector)) return load<Vector>(end - sizeof(Vector));
    if (text.size() >= 8)
      return std::bit_cast<Vector>(Halves{load<uint64_t>(first), load<uint64_t>(end - 8)});
    const auto byte = [&](size_t at) { return uint64_t{static_cast<uint8_t>(text[at])}; };
    const uint64_t word = text.size() >= 4
                              ? uint64_t{load<uint32_t>(first)} << 32U | load<uint32_t>(end - 4)
                              : 0x2020202020000000 | byte(0) << 16U | byte(text.size() / 2) << 8U |
                                    byte(text.size() - 1);
    return std::bit_cast<Vector>(Halves{word, word});
  };
  Vector found = is_special(ends());
  for (size_t at = 0; at + sizeof(Vector) < text.size(); at += sizeof(Vector))
    found |= is_special(load<Vector>(text.data() + at));
  const auto halves = std::bit_cast<Halves>(found);
  return (halves[0] | halves[1]) == 0;
}

}  // namespace weir
