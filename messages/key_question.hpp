#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "messages/time.hpp"

namespace weir {

/// What a dedup step knows of one key.
struct KeyAnswer {
  /// The time from which its TTL runs. That may have passed, since clean-up comes later.
  std::optional<Millis> recorded;
  Millis now = 0;  ///< On the step's clock.
};

/// `weir state why` and `forget`, as they reach a shard's step between two batches.
struct KeyQuestion {
  std::string step;
  std::string key;  ///< Encoded.
  bool forget = false;
  KeyAnswer answer;  ///< Comes with the shard's time in `now`.
};

}  // namespace weir
