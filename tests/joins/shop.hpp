#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/outputs.hpp"

// A job with explode, compare, a table join and each kind of aggregate; seeded input for it; and
// its results by brute force.

namespace weir::testing {

/// Reads JOB-in and JOB-rows, and writes the topics of Shop::expected with JOB- in front.
extern const char* const shop_steps;

struct Shop {
  struct Row {
    std::string key;
    std::optional<std::string> value;
    int partition = 0;
  };

  /// Its sales come after its rows, and must have been joined before the next round's rows come.
  struct Round {
    std::vector<Row> rows;
    Strings envelopes;
    size_t sales_so_far = 0;
  };

  static constexpr int row_partitions = 2;
  /// Once this is in every partition, all other windows have closed. The oracle leaves it out.
  static constexpr const char* last_envelope =
      R"({"till":0,"sales":[{"item":"end","t":9000000,"price":0}]})";

  Shop(uint64_t seed, int round_count, int envelopes_per_round);

  std::vector<Round> rounds;
  Outputs expected;
  /// What JOB-changes has for each key, in order. A tombstone reads "null".
  std::map<std::string, Strings> changes;
};

}  // namespace weir::testing
