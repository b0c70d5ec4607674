#pragma once

#include <string>
#include <vector>

#include "messages/time.hpp"
#include "tests/support/outputs.hpp"

// Joins by brute force, straight from their definitions. Results go by the name of their port.

namespace weir::testing {

struct Item {
  bool is_right = false;
  int key = 0;
  Millis time = 0;
  int id = 0;
  Millis clock = 0;  ///< When it happens on the join's clock.

  std::string json() const;
  bool operator==(const Item&) const = default;
};

using Items = std::vector<Item>;

/// By time, and in a tie as joins order events.
Items in_time_order(Items items);

/// `items` are in the order of their `clock`.
Outputs nearest_oracle(const Items& items, Millis wait, Millis ttl, size_t limit);
Outputs interval_oracle(const Items& items, Millis before, Millis after, const std::string& pick);
Outputs sliding_oracle(const Items& items, Millis size, Millis slide, size_t limit);
Outputs session_oracle(const Items& items, Millis gap, size_t limit);

}  // namespace weir::testing
