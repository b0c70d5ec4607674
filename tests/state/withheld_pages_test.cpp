#include <gtest/gtest.h>

#include "state/states.hpp"
#include "tests/state/keyed_shard.hpp"

namespace weir::testing {
namespace {

constexpr Millis longest = 20'000;

class WithheldPagesTest : public ::testing::Test {
 protected:
  ValueState<std::string> value_of(int key) {
    shard.store->select(std::to_string(key));
    return {*shard.store, "value"};
  }

  void put(int from, int to, const std::string& text) {
    for (int key = from; key < to; ++key) value_of(key).set(text);
    shard.commit();
  }

  uintmax_t disk_bytes() const { return shard.local->disk_bytes(0); }

  KeyedShard shard{StateBackend::leveldb, 1 << 20, longest};
  const std::string first = std::string(100, 'a');
  const std::string second = std::string(100, 'b');
};

TEST_F(WithheldPagesTest, StateThatIsSoonGoneNeverReachesTheDisk) {
  for (int round = 0; round < 100; ++round) {
    shard.set_now(round * longest / 10);
    put(0, 1000, first);
    for (int key = 0; key < 1000; ++key) value_of(key).clear();
    shard.commit();
    ASSERT_EQ(disk_bytes(), 0) << "in round " << round;
  }
}

TEST_F(WithheldPagesTest, ARestartReadsThemFromTheChangelog) {
  put(0, 1000, first);
  shard.set_now(1);
  put(500, 1000, second);
  EXPECT_EQ(disk_bytes(), 0);
  EXPECT_EQ(shard.lacks_from, 0);
  shard.reopen();
  EXPECT_EQ(value_of(499).get(), first);
  EXPECT_EQ(value_of(500).get(), second);
}

TEST_F(WithheldPagesTest, TheyAreStoredInTimeWithTheirDeletionsButNotWhatWasReplaced) {
  put(0, 3000, first);
  shard.set_now(longest);
  shard.rest();
  const uintmax_t before = disk_bytes();
  EXPECT_GT(before, 3000 * first.size());

  put(3000, 4000, first);
  value_of(7).clear();
  shard.commit();
  put(3000, 4000, second);
  shard.set_now(2 * longest - 1);
  shard.rest();
  EXPECT_EQ(disk_bytes(), before);

  shard.set_now(2 * longest);
  shard.rest();
  EXPECT_EQ(shard.lacks_from, std::nullopt);
  EXPECT_LT(disk_bytes() - before, 2000 * second.size());
  shard.reopen();
  EXPECT_EQ(value_of(7).get(), std::nullopt);
  EXPECT_EQ(value_of(8).get(), first);
  EXPECT_EQ(value_of(3000).get(), second);
}

TEST_F(WithheldPagesTest, WhatOutgrowsTheMemoryIsStoredAtOnce) {
  const std::string large(1000, 'c');
  for (int from = 0; from < 4000; from += 100) put(from, from + 100, large);
  EXPECT_GT(disk_bytes(), 4000 * large.size() - shard.memory);
  for (int key = 0; key < 4000; ++key) ASSERT_EQ(value_of(key).get(), large);
}

}  // namespace
}  // namespace weir::testing
