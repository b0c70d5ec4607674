#include "state/seen_keys.hpp"

#include <algorithm>
#include <random>

#include <gmock/gmock.h>

#include "tests/state/fixtures.hpp"
#include "tests/support/seed.hpp"

namespace weir::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

constexpr size_t roomy = 32 << 20;
constexpr Millis second = 1000;
constexpr Millis day = 86'400 * second;
constexpr size_t almost_nothing = 4 << 10;

Catalog catalog_of(const DedupShard& shard) {
  return SeenRecords(shard.local->reader(0, dedup_space), 0).catalog();
}

/// What a dedup step does with one event.
bool passes(const DedupShard& shard, Fingerprint key, Millis now, bool renew = false) {
  const auto seen = shard.seen->find(key);
  const bool fresh = !seen || now - seen->time >= shard.ttl;
  if (fresh || renew) shard.seen->record(key, now);
  return fresh;
}

struct Workload {
  std::string name;
  Millis ttl;
  size_t memory;
  uint64_t distinct_keys;
  bool colliding = false;  ///< All keys share two buckets and two tags.
  bool time_jumps = false;

  friend std::ostream& operator<<(std::ostream& out, const Workload& workload) {
    return out << workload.name;
  }
};

/// Does the same random things to a shard and to a map.
class AgainstAMap : public ::testing::TestWithParam<Workload> {
 protected:
  uint64_t below(uint64_t bound) { return random_() % bound; }

  void use_a_key() {
    const uint64_t number = below(below(4) == 0 ? 20 : GetParam().distinct_keys);
    const Fingerprint key = GetParam().colliding
                                ? Fingerprint{(number % 2) << 58, number << 16 | number / 2 % 3}
                                : key_number(number);
    shard_.seen->prefetch(key);
    if (below(8) > 0) check(key);
    if (const uint64_t action = below(10); action == 0) {
      shard_.seen->forget(key);
      model_.erase(key);
    } else if (action < 8) {
      if (GetParam().time_jumps && below(100) == 0) now_ += 30 * day;
      const Millis lag = GetParam().time_jumps && below(100) == 0 ? 40 * day : 50;
      const Millis time = now_ - static_cast<Millis>(below(lag));
      const uint64_t entry = shard_.seen->record(key, time);
      ASSERT_GE(entry, next_entry_);
      next_entry_ = entry + 1;
      model_[key] = {time, entry};
    }
  }

  void check(Fingerprint key) {
    const auto found = shard_.seen->find(key);
    const auto expected = model_.find(key);
    if (expected == model_.end()) {
      ASSERT_FALSE(found);
    } else if (found) {
      ASSERT_EQ(*found, expected->second);
    } else {
      ASSERT_GE(last_cut_ - expected->second.time, shard_.ttl) << "forgotten early";
    }
  }

  void commit() {
    shard_.commit(last_cut_ = now_);
    committed_ = model_;
  }

  void roll_back() {
    model_ = committed_;
    next_entry_ = 0;
  }

  /// A kill between the page writes and the commit point, with no changelog.
  void write_pages_only() {
    StateChanges changes = shard_.cut(now_);
    changes.trim_below.clear();
    std::erase_if(changes.logged, [](const auto& one) { return !is_paged(one.key) || !one.value; });
    shard_.store(changes);
  }

  /// Feeds the changelog from `from` on to the store, in batches that ignore transactions.
  void restore(size_t from, bool compacted) {
    const auto& log = shard_.changelog;
    std::map<std::string, size_t> last;
    for (size_t offset = 0; offset < log.size(); ++offset) last[log[offset].key] = offset;
    StateChanges batch;
    for (size_t offset = from; offset < log.size(); ++offset) {
      const bool superseded = last[log[offset].key] != offset;
      if (!compacted || !superseded) batch.logged.push_back(log[offset]);
      if (below(40) > 0) continue;
      shard_.store(batch);
      // An interrupted restore resumes at the last record that it stored.
      batch.logged.erase(batch.logged.begin(), batch.logged.end() - (batch.empty() ? 0 : 1));
    }
    shard_.store(batch);
    if (below(2) == 0) store_missing_indexes(*shard_.local, 0);
  }

  void back_up() {
    shard_.local.reset();
    backup_ = std::make_unique<TempDir>();
    copy(shard_.dir.path(), backup_->path(), std::filesystem::copy_options::recursive);
    backup_offset_ = shard_.changelog.size();
  }

  void return_to_backup() {
    shard_.local.reset();
    remove_all(shard_.dir.path());
    copy(backup_->path(), shard_.dir.path(), std::filesystem::copy_options::recursive);
    shard_.reopen();
  }

  void crash() {
    if (const uint64_t kind = below(5); kind == 0) {
      write_pages_only();
    } else if (kind == 1) {
      shard_.local->wipe(0);
      restore(0, below(2) == 0);
    } else if (kind == 2 && backup_) {
      return_to_backup();
      restore(backup_offset_, below(2) == 0);
    } else {
      back_up();
    }
    shard_.reopen();
    roll_back();
    for (const auto& [key, sighting] : model_) check(key);
  }

  std::mt19937_64 random_{test_seed()};
  DedupShard shard_{GetParam().ttl, GetParam().memory};
  std::map<Fingerprint, SeenKeys::Sighting> model_;
  std::map<Fingerprint, SeenKeys::Sighting> committed_;
  Millis now_ = 0;
  Millis last_cut_ = 0;
  uint64_t next_entry_ = 0;
  std::unique_ptr<TempDir> backup_;
  size_t backup_offset_ = 0;
};

TEST_P(AgainstAMap, AgreesThroughCutsCrashesRestoresAndExpiry) {
  for (int round = 0; round < 150 && !HasFailure(); ++round) {
    for (uint64_t left = below(below(4) == 0 ? 1500 : 30); left > 0; --left) use_a_key();
    now_ += static_cast<Millis>(below(below(40) == 0 ? 8000 : 200));
    if (below(8) == 0) {
      crash();
    } else {
      commit();
    }
  }
  if (shard_.ttl == forever) return;
  now_ += shard_.ttl;
  for (int cuts = 0; cuts < 5; ++cuts) commit();
  EXPECT_EQ(shard_.live_records().size(), 1) << "only the catalog stays";
  EXPECT_LT(disk_use(shard_.dir.path()), almost_nothing);
}

INSTANTIATE_TEST_SUITE_P(SeenKeys, AgainstAMap,
                         ::testing::Values(Workload{"Roomy", 4 * second, roomy, 5000},
                                           Workload{"TtlOfOneMillisecond", 1, roomy, 500},
                                           Workload{"NoMemory", 8 * second, 0, 10'000},
                                           Workload{"LittleMemoryNoTtl", forever, 48 << 10, 10'000},
                                           Workload{"Colliding", 4 * second, 24 << 10, 300, true},
                                           Workload{"TimeJumps", 400 * day, 1 << 20, 5000, false,
                                                    true}),
                         ::testing::PrintToStringParamName());

TEST(SeenKeys, AKeyPassesAgainAfterItsTtlUnlessRenewed) {
  for (const bool renew : {false, true}) {
    DedupShard shard(10 * second, roomy);
    std::vector<Millis> passed;
    for (Millis now = 0; now <= 18 * second; now += second) {
      if (now % (6 * second) == 0 && passes(shard, key_number(1), now, renew))
        passed.push_back(now);
      shard.commit(now);
    }
    EXPECT_EQ(passed, (renew ? std::vector<Millis>{0} : std::vector<Millis>{0, 12 * second}));
  }
}

TEST(SeenKeys, ExpiryIsExactToTheMillisecond) {
  DedupShard shard(second, roomy);
  shard.record_range(0, 1, 5);
  shard.commit(5 + second - 1);
  EXPECT_EQ(shard.count_held(0, 1), 1);
  shard.commit(5 + second);
  EXPECT_EQ(shard.count_held(0, 1), 0);
}

TEST(SeenKeys, AChangedTtlAppliesToWhatIsHeld) {
  DedupShard shard(7 * day, roomy);
  for (const int on_day : {0, 2, 4}) {
    shard.record_range(on_day, on_day + 1, on_day * day);
    shard.commit(on_day * day);
    shard.commit((on_day + 2) * day);
  }
  shard.ttl = 3 * day;
  shard.reopen();
  shard.commit(6 * day);
  EXPECT_EQ(shard.count_held(0, 4), 0);
  shard.ttl = 14 * day;
  shard.reopen();
  shard.commit(17 * day);
  EXPECT_FALSE(passes(shard, key_number(4), 17 * day));
  EXPECT_TRUE(passes(shard, key_number(2), 17 * day));
}

TEST(SeenKeys, ExtremeTimesAreKeptExactly) {
  constexpr Millis earliest = std::numeric_limits<Millis>::min();
  const std::vector<Millis> times{0, INT32_MAX, INT32_MIN + 1, INT32_MIN, forever, earliest, -1};
  DedupShard shard(day, roomy);
  for (size_t key = 0; key < times.size(); ++key) shard.record_range(key, key + 1, times[key]);
  shard.commit(0);
  shard.reopen();
  for (size_t key = 0; key < times.size(); ++key) {
    EXPECT_EQ(shard.seen->find(key_number(key)).value().time, times[key]);
  }
}

TEST(SeenKeys, AnIdleCutHandsOverNothing) {
  DedupShard shard(day, roomy);
  EXPECT_TRUE(shard.commit(0).empty());
  shard.record_range(0, 1000, 0);
  for (const Millis now : {Millis{0}, day / 2, day}) {
    EXPECT_FALSE(shard.commit(now).empty());
    shard.seen->forget(key_number(5000));
    EXPECT_TRUE(shard.commit(now + 1).empty());
    shard.reopen();
    EXPECT_TRUE(shard.commit(now + 2).empty());
  }
}

TEST(SeenKeys, DiskLevelsOffAndThenFallsToAlmostNothing) {
  constexpr uint64_t keys_per_second = 3000;
  constexpr size_t bytes_per_key = 25;
  DedupShard shard(10 * second, roomy);
  std::array<size_t, 2> peaks{};
  for (Millis tick = 0; tick < 200; ++tick) {
    shard.record_range(tick * keys_per_second, (tick + 1) * keys_per_second, tick * second);
    shard.commit(tick * second);
    size_t& peak = peaks.at(tick / 100);
    peak = std::max(peak, disk_use(shard.dir.path()));
  }
  EXPECT_LT(peaks[1], 2 * 10 * keys_per_second * bytes_per_key);
  EXPECT_LT(peaks[1], peaks[0] * 5 / 4);
  for (Millis tick = 200; tick < 210; ++tick) shard.commit(tick * second);
  EXPECT_LT(disk_use(shard.dir.path()), almost_nothing);
  EXPECT_EQ(shard.live_records().size(), 1);
  EXPECT_EQ(shard.seen->memory(), 0);
}

TEST(SeenKeys, ATrickleOfKeysLeavesNothingBehind) {
  DedupShard shard(second, roomy);
  for (Millis tick = 0; tick < 100; tick += 2) {
    shard.record_range(tick, tick + 1, tick * second);
    shard.commit(tick * second);
    shard.commit((tick + 1) * second);
  }
  EXPECT_LT(disk_use(shard.dir.path()), almost_nothing);
}

TEST(SeenKeys, MemoryStaysInBudgetAndNoKeyIsLost) {
  constexpr uint64_t keys = 150'000;
  DedupShard shard(forever, 256 << 10);
  for (uint64_t from = 0; from < keys; from += 500) {
    shard.record_range(from, from + 500, 0);
    ASSERT_LE(shard.seen->memory(), shard.memory) << from;
    shard.commit(0);
  }
  shard.local->wipe(0);
  shard.store({shard.changelog});
  store_missing_indexes(*shard.local, 0);
  shard.reopen();
  EXPECT_EQ(shard.count_held(0, 2000), 2000);
  EXPECT_EQ(shard.count_held(keys - 2000, keys + 2000), 2000);
  EXPECT_LE(shard.seen->memory(), shard.memory);
  EXPECT_TRUE(shard.commit(0).empty());
}

TEST(SeenKeys, ALoweredBudgetHoldsOnceTheOldIndexIsStored) {
  DedupShard shard(forever, roomy);
  shard.record_range(0, 5000, 0);
  shard.commit(0);
  shard.memory = 64 << 10;
  shard.reopen();
  shard.commit(0);
  shard.commit(0);
  EXPECT_EQ(shard.count_held(0, 6000), 5000);
  EXPECT_LE(shard.seen->memory(), shard.memory);
}

TEST(SeenKeys, AHotKeyTakesOneSlotAndItsTombstonesAreSpreadOverCuts) {
  DedupShard shard(day, roomy);
  const Fingerprint hot = key_number(0);
  for (Millis time = 0; time < 200'000; ++time) shard.seen->record(hot, time);
  shard.commit(0);
  ASSERT_EQ(catalog_of(shard).generations.size(), 1);
  EXPECT_EQ(catalog_of(shard).generations[0].keys, 1);

  shard.commit(2 * day);
  EXPECT_LT(disk_use(shard.dir.path()), almost_nothing);
  EXPECT_GT(shard.live_records().size(), 500);
  shard.reopen();
  shard.commit(2 * day);
  EXPECT_EQ(shard.live_records().size(), 1);
}

TEST(SeenKeys, AFullChunkOrTheLastPageStartsAGeneration) {
  DedupShard shard(forever, roomy);
  constexpr uint64_t keys = IndexChunk::width * Bucket::width + 10;
  for (uint64_t number = 0; number < keys; ++number) shard.seen->record({number, number}, 0);
  shard.commit(0);
  EXPECT_EQ(catalog_of(shard).generations.size(), 2);

  // Each of these closes a page.
  for (Millis jump = 1; jump <= GenerationInfo::max_pages; ++jump) {
    shard.seen->record(key_number(0), jump * 30 * day);
    if (jump % 1024 == 0) shard.commit(0);
  }
  shard.reopen();
  EXPECT_EQ(catalog_of(shard).generations.size(), 3);
  EXPECT_EQ(shard.seen->find(key_number(0)).value().time, GenerationInfo::max_pages * day * 30);
  for (uint64_t number = 0; number < keys; ++number)
    ASSERT_TRUE(shard.seen->find({number, number}));
}

TEST(SeenKeys, AnIncompleteOrLeftoverIndexIsRebuiltAndHandedOverAgain) {
  DedupShard earlier(day, roomy);
  earlier.record_range(1000, 2000, 0);
  earlier.commit(0);
  const auto leftover = earlier.commit(day / 2).derived;

  for (const bool incomplete : {true, false}) {
    DedupShard shard(day, roomy);
    shard.record_range(0, 1000, 0);
    shard.commit(0);
    StateChanges sealed = shard.cut(day / 2);
    sealed.derived.resize(3);
    if (!incomplete) sealed.derived = leftover;
    shard.store(sealed);
    shard.reopen();
    EXPECT_EQ(shard.count_held(0, 1000), 1000);
    const StateChanges again = shard.commit(day / 2);
    EXPECT_THAT(again.logged, IsEmpty());
    EXPECT_EQ(again.derived.size(), leftover.size());
  }
}

TEST(SeenKeys, ALargeIndexIsStoredInPiecesAndMayBeHeldInPart) {
  constexpr uint64_t keys = 250'000;  // They reach into a generation of 160 chunks.
  DedupShard shard(day, roomy);
  shard.record_range(0, keys, 0);
  shard.commit(0);
  EXPECT_EQ(shard.commit(day / 2).derived.size(), 256);

  shard.reopen();
  EXPECT_EQ(shard.count_held(keys - 1000, keys + 1000), 1000);
  EXPECT_EQ(shard.commit(day / 2).derived.size(), 256);
  EXPECT_EQ(shard.commit(day / 2).derived.size(), 2 * 160 - 256 + 1);

  // Room for half of that generation's tags.
  shard.memory = 384 << 10;
  shard.reopen();
  EXPECT_GT(shard.seen->memory(), shard.memory / 2);
  EXPECT_EQ(shard.count_held(keys - 1000, keys + 1000), 1000);
  EXPECT_LE(shard.seen->memory(), shard.memory);
  EXPECT_TRUE(shard.commit(day / 2).empty());
}

TEST(SeenKeys, APromisedRecordThatIsMissingOrWrongIsDamage) {
  const StateKeys keys(dedup_space);
  const std::string page = keys.part(0, Part::page, 1);
  const std::pair<StateRecord, std::string> cases[] = {
      {{page, std::nullopt}, "page 1 is missing"},
      {{page, std::string(50, 'x')}, "page 1 is malformed"},
      {{page, std::string(8 + 20 * Page::capacity, '\0')}, "do not match the catalog"},
      {{keys.tail(0), std::nullopt}, "tail 0 is missing"},
      {{keys.tail(0), std::string(40, 'x')}, "another page"},
      {{keys.catalog(), std::string(80, 'x')}, "catalog is malformed"},
  };
  for (const auto& [record, message] : cases) {
    DedupShard shard(day, roomy);
    shard.record_range(0, 300, 0);
    shard.commit(0);
    shard.store({{record}});
    EXPECT_THAT([&] { shard.open_keys(); }, ThrowsMessage<StateDamaged>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace weir::testing
