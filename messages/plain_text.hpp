#pragma once

#include <algorithm>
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
  if (text.size() < sizeof(uint64_t))
    return std::ranges::none_of(text, [&](char c) { return is_special(static_cast<int8_t>(c)); });

  using Halves = std::array<uint64_t, 2>;
  const char* end = text.data() + text.size();
  Vector found = is_special(
      text.size() < sizeof(Vector)
          ? std::bit_cast<Vector>(Halves{load<uint64_t>(text.data()), load<uint64_t>(end - 8)})
          : load<Vector>(end - sizeof(Vector)));
  for (size_t at = 0; at + sizeof(Vector) < text.size(); at += sizeof(Vector))
    found |= is_special(load<Vector>(text.data() + at));
  const auto halves = std::bit_cast<Halves>(found);
  return (halves[0] | halves[1]) == 0;
}

}  // namespace weir
