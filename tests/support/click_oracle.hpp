#pragma once

#include <optional>

#include "bench/clicks.hpp"
#include "tests/support/outputs.hpp"

namespace weir::testing {

/// What the click job writes for one click, unless an earlier one had its `dedup_key`.
struct ClickOutcome {
  std::string topic;
  std::string value;
  std::optional<std::string> dedup_key;
};

ClickOutcome click_outcome(const std::string& text);

/// What the click job must write, byte for byte: worked out one click at a time, with none of
/// weir's code, and without asking the generator which clicks are repeats.
Outputs click_oracle(const bench::Clicks& clicks);

}  // namespace weir::testing
