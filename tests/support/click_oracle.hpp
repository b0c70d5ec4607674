#pragma once

#include "bench/clicks.hpp"
#include "tests/support/outputs.hpp"

namespace weir::testing {

/// What the click job must write, byte for byte: worked out one click at a time, with none of
/// weir's code, and without asking the generator which clicks are repeats.
Outputs click_oracle(const bench::Clicks& clicks);

}  // namespace weir::testing
