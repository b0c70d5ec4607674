#pragma once

#include <cstddef>

namespace weir {

inline constexpr size_t cache_line = 64;

/// Asks the CPU to bring these bytes into its cache.
inline void prefetch(const void* start, size_t size) {
  const char* bytes = static_cast<const char*>(start);
  for (size_t at = 0; at < size; at += cache_line) __builtin_prefetch(bytes + at);
  if (size > 0) __builtin_prefetch(bytes + size - 1);
  asm volatile("");  // Or the compiler drops a function that only prefetches.
}

}  // namespace weir
