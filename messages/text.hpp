#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

// Names and values are mostly a few bytes long, so a call into libc costs more than the work.

namespace weir {

template <class Word>
Word load(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

namespace detail {

/// Two words, which may overlap, cover any size from one word to two.
template <class Word>
bool same_ends(const char* a, const char* b, size_t size) {
  const size_t last = size - sizeof(Word);
  return ((load<Word>(a) ^ load<Word>(b)) | (load<Word>(a + last) ^ load<Word>(b + last))) == 0;
}

template <size_t Width>
void copy_ends(char* to, const char* from, size_t size) {
  std::memcpy(to, from, Width);
  std::memcpy(to + size - Width, from + size - Width, Width);
}

}  // namespace detail

[[gnu::always_inline]] inline bool same_text(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  if (size > 16) return a == b;
  if (size >= 8) return detail::same_ends<uint64_t>(a.data(), b.data(), size);
  if (size >= 4) return detail::same_ends<uint32_t>(a.data(), b.data(), size);
  return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a.back() == b.back());
}

/// Returns the end of the copy.
[[gnu::always_inline]] inline char* copy_text(char* to, std::string_view text) {
  const size_t size = text.size();
  if (size > 32) {
    std::memcpy(to, text.data(), size);
  } else if (size >= 16) {
    detail::copy_ends<16>(to, text.data(), size);
  } else if (size >= 8) {
    detail::copy_ends<8>(to, text.data(), size);
  } else if (size >= 4) {
    detail::copy_ends<4>(to, text.data(), size);
  } else if (size > 0) {
    to[0] = text[0];
    to[size / 2] = text[size / 2];
    to[size - 1] = text.back();
  }
  return to + size;
}

}  // namespace weir
