#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>

namespace weir::testing {

/// The seed of a property test. It is printed, and WEIR_SEED tries another.
inline uint64_t test_seed() {
  const char* chosen = std::getenv("WEIR_SEED");
  const uint64_t seed = chosen != nullptr ? std::stoull(chosen) : 1;
  std::cout << "WEIR_SEED=" << seed << '\n';
  return seed;
}

}  // namespace weir::testing
