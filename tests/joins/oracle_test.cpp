#include <random>

#include "tests/joins/join_job.hpp"
#include "tests/support/seed.hpp"

namespace weir::testing {
namespace {

struct Case {
  std::string name;
  std::string options;
  std::function<Outputs(const Items&)> oracle;
};

std::ostream& operator<<(std::ostream& out, const Case& tested) {
  return out << tested.name;
}

class RandomJoin : public ::testing::Test {
 protected:
  int64_t below(int64_t bound) {
    return static_cast<int64_t>(random_() % static_cast<uint64_t>(bound));
  }

  /// Times lie on a coarse grid round 0, so that ties and exact bounds are common. Key 0 is hot.
  Items random_items(int count) {
    Items items;
    for (int id = 0; id < count; ++id) {
      const bool in_burst = id % 4 == 0;
      const Millis time = in_burst ? below(20) : below(300) * 5 - 500 + (below(8) == 0 ? 1 : 0);
      const int key = in_burst ? 0 : static_cast<int>(below(1 + below(12)));
      items.push_back({below(2) == 0, key, time, id, time});
      if (below(20) == 0) items.push_back(items.back());
    }
    return items;
  }

  void maybe_crash(JobDriver& job) {
    const int64_t dice = below(60);
    if (dice < 4) job.settle();
    if (dice == 4) job.crash();
    if (dice == 5) job.crash_before_commit(static_cast<ShardId>(below(job.plan().shards)));
  }

  static void expect_outputs(JobDriver& job, const Outputs& expected) {
    expect_balanced_ledger(job);
    job.end();
    EXPECT_EQ(difference(expected, take_outputs(job)), "");
    expect_balanced_ledger(job);
    EXPECT_EQ(job.figures("join").at("held"), 0);
  }

  std::mt19937_64 random_{test_seed()};
};

class EventClockJoin : public RandomJoin, public ::testing::WithParamInterface<Case> {};

TEST_P(EventClockJoin, MatchesTheOracleForAnyArrivalOrderShardsAndCrashes) {
  const Items items = random_items(400);
  const Outputs expected = GetParam().oracle(items);
  ASSERT_TRUE(expected.contains("out") && expected.contains("unpaired"));
  for (const int shards : {1, 3}) {
    Items arriving = items;
    // With three shards, the right side also runs far behind the left.
    for (Item& item : arriving)
      item.clock = item.time + below(out_of_order + 1) + (item.is_right && shards > 1 ? 400 : 0);
    std::ranges::sort(arriving, {}, &Item::clock);
    JobDriver job(join_job(GetParam().options, shards), {.topics = {{"l", {.partitions = shards}}},
                                                         .batch_size = shards > 1 ? 7 : SIZE_MAX});
    for (const Item& item : arriving) {
      push(job, item, item.is_right ? 0 : static_cast<int32_t>(below(shards)));
      maybe_crash(job);
    }
    EXPECT_GT(job.figures("join").at("unpaired"), 0) << "the watermark fired no timer";
    expect_outputs(job, expected);
  }
}

Case nearest(const std::string& name, size_t limit) {
  return {name, fmt::format("kind: nearest, clock: event, wait: 30ms, ttl: 60ms, limit: {}", limit),
          [limit](const Items& items) {
            Items distinct = in_time_order(items);
            distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
            return nearest_oracle(distinct, 30, 60, limit);
          }};
}

Case interval(const std::string& name, Millis before, Millis after, const std::string& pick) {
  return {name,
          fmt::format("kind: interval, before: {}ms, after: {}ms, pick: {}", before, after, pick),
          [=](const Items& items) { return interval_oracle(items, before, after, pick); }};
}

Case sliding(const std::string& name, Millis size, Millis slide, size_t limit) {
  const auto kind = size == slide ? "tumbling" : fmt::format("sliding, slide: {}ms", slide);
  return {name, fmt::format("kind: {}, size: {}ms, limit: {}", kind, size, limit),
          [=](const Items& items) { return sliding_oracle(items, size, slide, limit); }};
}

Case session(const std::string& name, size_t limit) {
  return {name, fmt::format("kind: session, gap: 20ms, limit: {}", limit),
          [=](const Items& items) { return session_oracle(items, 20, limit); }};
}

INSTANTIATE_TEST_SUITE_P(Kinds, EventClockJoin,
                         ::testing::Values(nearest("Nearest", 1000), nearest("NearestLimited", 2),
                                           interval("Interval", 20, 35, "all"),
                                           interval("IntervalBackwards", 40, 0, "all"),
                                           interval("IntervalLatest", 60, 10, "latest"),
                                           interval("IntervalNearest", 25, 40, "nearest"),
                                           sliding("Tumbling", 50, 50, 1000),
                                           sliding("TumblingLimited", 100, 100, 2),
                                           sliding("Sliding", 70, 30, 1000),
                                           sliding("SlidingLimited", 90, 20, 3),
                                           sliding("SlidingWithGaps", 30, 45, 1000),
                                           session("Session", 1000), session("SessionLimited", 3)),
                         ::testing::PrintToStringParamName());

TEST_F(RandomJoin, NearestOnTheProcessingClockMatchesTheOracleAcrossCrashes) {
  for (const size_t limit : {3, 1000}) {
    JobDriver job(join_job(fmt::format("kind: nearest, wait: 30s, ttl: 1m, limit: {}", limit), 3));
    Items items = random_items(300);
    for (Item& item : items) {
      if (below(8) == 0) job.advance(10'000 * (1 + below(3)));
      item.clock = job.now();
      push(job, item);
      maybe_crash(job);
    }
    expect_outputs(job, nearest_oracle(items, 30'000, 60'000, limit));
  }
}

}  // namespace
}  // namespace weir::testing
