#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace weir::bench {

class Producer;

/// A stream of JSON clicks from a million users: 70% APP, 25% WEB and 5% SMART_TV, each naming one
/// of product-a to product-d. A duplicate repeats an earlier click byte for byte: nine times in ten
/// one of the last 5,000, otherwise one of any age.
/// Every click follows from the seed and its index, so nothing is remembered.
struct Clicks {
  enum class Shape {
    plain,
    bare,    ///< Only the fields that decide where a click goes.
    nested,  ///< Objects and arrays in place of most filler.
    unicode  ///< Text beyond ASCII, some of it escaped.
  };

  uint64_t count = 0;
  uint64_t seed = 1;
  double duplicate_share = 0.2;
  size_t size = 238;  ///< In bytes. A click is never cut: it takes about 165 without filler.

  Shape shape = Shape::plain;
  uint64_t users = 1'000'000;
  uint64_t topics = 4;   ///< Past four, they are named product-4 and so on.
  double hot_share = 0;  ///< The share that repeats the first APP click.

  std::string text(uint64_t index) const;

  /// How many records the click job writes: one for each click but the repeated APP ones.
  uint64_t expected_outputs() const;

  /// Creates or replaces a file, with the clicks from `from` on, one a line.
  void write(const std::filesystem::path& file, uint64_t from = 0) const;

  /// Sends clicks [from, to), each to a random one of the first `partitions` partitions.
  void send(Producer& producer, int32_t partitions, uint64_t from, uint64_t to) const;
};

}  // namespace weir::bench
