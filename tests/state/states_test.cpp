#include "state/states.hpp"

#include <limits>

#include <gmock/gmock.h>

#include "state/state_keys.hpp"
#include "tests/state/fixtures.hpp"
#include "tests/state/keyed_shard.hpp"

namespace weir {

struct Visit {
  std::string page;
  Millis time = 0;

  bool operator==(const Visit&) const = default;
};

template <>
struct Codec<Visit> {
  static void encode(std::string& out, const Visit& visit) {
    encode_all(out, visit.page, visit.time);
  }
  static Visit decode(ByteReader& in) {
    return {Codec<std::string>::decode(in), Codec<Millis>::decode(in)};
  }
};

namespace testing {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;

constexpr TimeDomain event = TimeDomain::event;
constexpr Millis earliest = std::numeric_limits<Millis>::min();

template <class T>
void expect_kept_in_order(const std::vector<T>& values) {
  std::string previous;
  for (const T& value : values) {
    std::string bytes;
    EXPECT_EQ(from_bytes<T>(to_bytes(bytes, value)), value);
    EXPECT_LT(previous, bytes);
    previous = bytes;
  }
}

TEST(Codec, KeepsValuesAndTheirOrder) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  expect_kept_in_order<int64_t>({earliest, -256, -1, 0, 1, 256, forever});
  expect_kept_in_order<int8_t>({-128, -1, 0, 127});
  expect_kept_in_order<uint32_t>({0, 255, 256, 0xffffffff});
  expect_kept_in_order<bool>({false, true});
  expect_kept_in_order<double>({-infinity, -2.5, -1e-300, -0.0, 0.0, 1e-300, 2.5, infinity});
  expect_kept_in_order<std::pair<std::string, int>>(
      {{"", 9}, {"\0"s, -1}, {"\0\0"s, 0}, {"\0\1"s, 0}, {"a", 5}, {"a\0"s, 0}, {"\xff", 0}});
  expect_kept_in_order<std::pair<int, std::string>>({{-1, "z"}, {0, ""}, {0, "\0"s}, {0, "a"}});
}

TEST(Codec, RefusesBytesOfAnotherType) {
  EXPECT_THROW(from_bytes<int64_t>("1234"), FormatError);
  EXPECT_THROW(from_bytes<int16_t>("1234"), FormatError);
  EXPECT_THROW(from_bytes<Visit>("no end"), FormatError);
}

class States : public ::testing::TestWithParam<StateBackend> {
 protected:
  KeyedStore& store() const { return *shard_.store; }

  static std::vector<int> items(const ListState<int>& list) {
    std::vector<int> found;
    list.for_each([&](int item) { found.push_back(item); });
    return found;
  }

  /// Calls `act` with each of `count` keys selected, and cuts now and then.
  template <class Act>
  void for_keys(int count, Act act) {
    for (int number = 0; number < count; ++number) {
      store().select(std::to_string(number));
      act(number);
      if (number % 1000 == 0) shard_.cut();
    }
    shard_.commit();
  }

  KeyedShard shard_{GetParam(), 256 << 10};
};

TEST_P(States, AValueBelongsToItsKeyAndName) {
  ValueState<Visit> last(store(), "last");
  const ValueState<Visit> other(store(), "las");
  store().select("a");
  last.set({"home", -3});
  EXPECT_EQ(other.get(), std::nullopt);
  store().select("b");
  EXPECT_EQ(last.get(), std::nullopt);
  last.clear();
  store().select("a");
  EXPECT_EQ(last.get(), (Visit{"home", -3}));
  last.clear();
  EXPECT_EQ(last.get(), std::nullopt);
}

TEST_P(States, AListKeepsTheOrderOfAdding) {
  ListState<int> list(store(), "list");
  for (const int item : {3, 1, 3}) list.add(item);
  EXPECT_THAT(items(list), ElementsAre(3, 1, 3));
  EXPECT_EQ(list.size(), 3);
  list.clear();
  EXPECT_TRUE(list.empty());
  EXPECT_EQ(list.size(), 0);
}

TEST_P(States, AVisitorMayChangeTheMapAndStop) {
  MapState<int, bool> map(store(), "map");
  for (const int key : {5, -7, 0, 9, -1, 7}) map.put(key, true);
  std::vector<int> seen;
  map.for_each_from(-1, [&](int key, bool) {
    seen.push_back(key);
    map.erase(0);
    map.put(2, true);
    return key < 7;
  });
  EXPECT_THAT(seen, ElementsAre(-1, 2, 5, 7));
  EXPECT_EQ(map.first_key(), -7);
  EXPECT_FALSE(map.contains(0));
}

TEST_P(States, ReducingAndAggregatingFoldWhatIsAdded) {
  using Sum = std::pair<int, int>;
  ReducingState<int> largest(store(), "largest", [](int a, int b) { return std::max(a, b); });
  AggregatingState<int, Sum, double> mean(
      store(), "mean", [](Sum& sum, int added) { sum = Sum(sum.first + added, sum.second + 1); },
      [](const Sum& sum) { return 1.0 * sum.first / sum.second; });
  EXPECT_EQ(mean.get(), std::nullopt);
  for (const int added : {-4, -1}) {
    largest.add(added);
    mean.add(added);
  }
  EXPECT_EQ(largest.get(), -1);
  EXPECT_EQ(mean.get(), -2.5);
  largest.clear();
  mean.clear();
  EXPECT_FALSE(largest.get() || mean.get());
}

TEST_P(States, AnEntryExpiresExactlyItsTtlAfterItsRenewal) {
  ValueState<int> written(store(), "written", {10});
  ValueState<int> read(store(), "read", {10, Renew::on_read_and_write});
  written.set(1);
  read.set(2);
  store().set_now(9);
  EXPECT_EQ(written.get(), 1);
  EXPECT_EQ(read.get(), 2);
  store().set_now(10);
  EXPECT_EQ(written.get(), std::nullopt);
  shard_.commit();
  store().set_now(18);
  EXPECT_EQ(read.get(), 2);
  store().set_now(28);
  EXPECT_EQ(read.get(), std::nullopt);
}

TEST_P(States, ListEntriesExpireOneByOneWithTheTtlTheyWereGiven) {
  ListState<int> lasting(store(), "list", {forever - 1});
  ListState<int> brief(store(), "list", {10});
  store().set_now(5);
  lasting.add(1);
  brief.add(2);
  store().set_now(6);
  brief.add(3);
  store().set_now(15);
  EXPECT_EQ(brief.size(), 2);
  EXPECT_THAT(items(brief), ElementsAre(1, 3));
  store().set_now(forever);
  EXPECT_THAT(items(brief), ElementsAre(1));
}

TEST_P(States, ATtlMustBePositive) {
  EXPECT_THROW(ValueState<int>(store(), "value", {0}), std::invalid_argument);
}

TEST_P(States, ExpiredEntriesGiveBackTheirDiskWithNoInput) {
  ValueState<std::string> value(store(), "value", {10});
  for_keys(10'000, [&](int) { value.set(std::string(300, 'v')); });
  EXPECT_GT(disk_use(shard_.dir.path()), 3'000'000);
  store().set_now(10);
  shard_.rest();
  EXPECT_EQ(shard_.changelog.size(), 1);
  EXPECT_LT(disk_use(shard_.dir.path()), 100'000);
}

TEST_P(States, TimersFireInOrderWithThoseSetWhileFiring) {
  store().select("a");
  for (const Millis time : {forever, Millis{5}, Millis{5}, earliest})
    store().set_timer(event, time);
  store().select("b");
  store().set_timer(event, -2);
  store().set_timer(TimeDomain::processing, 1);
  std::vector<std::pair<std::string, Millis>> fired;
  while (const auto time = store().pop_timer(event, 5)) {
    fired.emplace_back(store().key(), *time);
    if (time == -2) store().set_timer(event, -3);
  }
  EXPECT_EQ(fired, (decltype(fired){{"a", earliest}, {"b", -2}, {"b", -3}, {"a", 5}}));
  EXPECT_EQ(store().pop_timer(event, forever), forever);
  EXPECT_EQ(store().pop_timer(event, forever), std::nullopt);
}

TEST_P(States, CancelledTimersDoNotPileUp) {
  for_keys(5000, [&](int number) { store().set_timer(event, number); });
  for_keys(5000, [&](int number) { store().cancel_timer(event, number); });
  shard_.rest();
  EXPECT_EQ(shard_.changelog.size(), 1);
}

TEST_P(States, TimersDueAtOnceFireAcrossCutsWithLittleMemory) {
  for_keys(20'000, [&](int) { store().set_timer(event, 7); });
  shard_.restore();
  for (int number = 0; number < 20'000; ++number) {
    ASSERT_EQ(store().pop_timer(event, 7), 7);
    ASSERT_EQ(store().key(), std::to_string(number));
    ASSERT_LT(store().uncut_bytes(), 200'000);
    if (number % 1000 == 0) shard_.cut();
  }
}

TEST_P(States, HugeKeysAndValuesMakeSmallRecords) {
  const std::string key(3 << 20, 'k');
  const std::string entry(1 << 20, 'e');
  const auto map = [&] { return MapState<std::string, std::string>(store(), "map"); };
  // With 20 bytes of node, name and lifetime, the middle size fills its last block exactly.
  for (const size_t size : {5 << 20, (2 << 20) - 20, 3}) {
    store().select(key);
    map().put(entry, std::string(size, 'v'));
    store().set_timer(event, 1);
    EXPECT_GT(store().uncut_bytes(), size);
    shard_.commit();
    shard_.restore();
    ASSERT_EQ(store().pop_timer(event, 1), 1);
    EXPECT_TRUE(store().key() == key);
    EXPECT_TRUE(map().get(entry) == std::string(size, 'v'));
  }
  EXPECT_LT(shard_.largest_record, 64 << 10);
}

TEST_P(States, AddingToALargeKeyLogsLittle) {
  MapState<int, std::string> map(store(), "map");
  for (int key = 0; key < 20'000; ++key) map.put(2 * key, std::string(100, 'v'));
  shard_.rest();
  shard_.logged_bytes = 0;
  map.put(15'001, "added");
  shard_.commit();
  EXPECT_LT(shard_.logged_bytes, 10'000);
}

TEST_P(States, OverwrittenStateIsCleanedUp) {
  ValueState<std::string> value(store(), "value");
  for (int round = 0; round < 20; ++round) {
    for_keys(1000 - 20 * round, [&](int) { value.set(std::string(200, 'v')); });
  }
  shard_.rest();
  EXPECT_LT(shard_.changelog_bytes(), 700'000);
}

TEST_P(States, ReadingLogsNothing) {
  ValueState<int> value(store(), "value", {10});
  EXPECT_TRUE(shard_.cut().empty());
  value.set(1);
  shard_.commit();
  EXPECT_EQ(value.get(), 1);
  store().cancel_timer(event, 1);
  EXPECT_EQ(store().uncut_bytes(), 0);
  EXPECT_TRUE(shard_.cut().empty());
}

TEST_P(States, AMissingPageIsDamage) {
  store().set_timer(event, 1);
  shard_.commit();
  shard_.changelog.erase(StateKeys(shard_.space).part(0, Part::page, 0));
  EXPECT_THROW(shard_.restore(), StateDamaged);
}

INSTANTIATE_TEST_SUITE_P(Backends, States,
                         ::testing::Values(StateBackend::leveldb, StateBackend::memory));

TEST(MemoryBackend, NeverReadsAfterOpening) {
  KeyedShard shard(StateBackend::leveldb, 16 << 10);
  for (int number = 0; number < 1000; ++number) {
    shard.store->select(std::to_string(number));
    ValueState<int>(*shard.store, "value").set(number);
  }
  shard.commit();
  shard.backend = StateBackend::memory;
  shard.reopen();
  shard.local.reset();
  for (int number = 0; number < 1000; ++number) {
    shard.store->select(std::to_string(number));
    ASSERT_EQ(ValueState<int>(*shard.store, "value").get(), number);
  }
}

}  // namespace
}  // namespace testing
}  // namespace weir
