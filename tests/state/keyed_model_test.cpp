#include <algorithm>
#include <array>
#include <random>
#include <tuple>

#include <gtest/gtest.h>

#include "state/states.hpp"
#include "tests/state/keyed_shard.hpp"
#include "tests/support/seed.hpp"

namespace weir::testing {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;

constexpr std::array<StateTtl, 3> ttls{{{}, {4000}, {3000, Renew::on_read_and_write}}};

struct Model {
  struct Entry {
    std::string value;
    Millis expiry = forever;
  };
  using Map = std::map<std::string, Entry>;

  std::map<std::pair<std::string, size_t>, Map> maps;  ///< By key and state.
  std::array<std::multimap<Millis, std::string>, 2> timers;
};

class KeyedModel : public ::testing::TestWithParam<std::tuple<StateBackend, size_t, Millis>> {
 protected:
  size_t below(size_t bound) { return random_() % bound; }

  /// Mostly short, and with long common prefixes, zeros and high bytes.
  std::string text(size_t kinds) {
    const size_t kind = below(kinds);
    if (kind == 0) return "";
    const size_t padding = kind % 499 == 1 ? 40'000 : kind % 5 * 30;
    return std::string(padding, kind % 2 == 0 ? '\0' : '\xff') + std::to_string(kind);
  }

  std::string value() {
    const size_t size = below(300) == 0 ? below(100'000) : below(300);
    return std::to_string(random_()) + std::string(size, 'v');
  }

  MapState<std::string, std::string> state(size_t number) const {
    return {*shard_.store, std::string(number, 'a'), ttls.at(number)};
  }

  Model::Map& alive(size_t number) {
    Model::Map& map = model_.maps[{std::string(shard_.store->key()), number}];
    if (number > 0) std::erase_if(map, [&](const auto& one) { return one.second.expiry <= now_; });
    return map;
  }

  Millis expiry(size_t number) const {
    return number == 0 ? forever : now_ + ttls.at(number).length;
  }

  const std::string& read(size_t number, Model::Entry& entry) const {
    if (ttls.at(number).renew == Renew::on_read_and_write) entry.expiry = expiry(number);
    return entry.value;
  }

  void check_scan(size_t number, const std::string& from, const std::string& to, size_t limit) {
    const bool erases = below(4) == 0 && limit < 10;
    auto real = state(number);
    Entries found;
    real.for_each(from, to, [&](const std::string& key, const std::string& value) {
      found.emplace_back(key, value);
      if (erases) real.erase(key);
      return found.size() < limit;
    });
    Entries expected;
    Model::Map& map = alive(number);
    auto at = map.lower_bound(from);
    while (at != map.end() && at->first < to && expected.size() < limit) {
      expected.emplace_back(at->first, read(number, at->second));
      at = erases ? map.erase(at) : std::next(at);
    }
    ASSERT_TRUE(found == expected);
  }

  void use_state() {
    const size_t number = below(ttls.size());
    auto real = state(number);
    Model::Map& map = alive(number);
    const std::string entry = text(600);
    const size_t choice = below(1000);
    if (choice < 600) {
      real.put(entry, (map[entry] = {value(), expiry(number)}).value);
    } else if (choice < 700) {
      real.erase(entry);
      map.erase(entry);
    } else if (choice < 850) {
      const auto at = map.find(entry);
      ASSERT_TRUE(real.get(entry) ==
                  (at == map.end() ? std::nullopt : std::optional(read(number, at->second))));
    } else if (choice < 940) {
      check_scan(number, entry, text(600), 1 + below(30));
    } else if (choice < (map.size() < 10 ? 960 : 998)) {
      ASSERT_EQ(real.empty(), map.empty());
      ASSERT_TRUE(map.empty() || real.first_key() == map.begin()->first);
      ASSERT_TRUE(map.empty() || real.last_key() == map.rbegin()->first);
    } else {
      real.clear();
      map.clear();
    }
  }

  void check_pop(size_t domain, Millis up_to) {
    auto& timers = model_.timers.at(domain);
    const auto fired = shard_.store->pop_timer(static_cast<TimeDomain>(domain), up_to);
    if (timers.empty() || timers.begin()->first > up_to) {
      ASSERT_EQ(fired, std::nullopt);
      return;
    }
    ASSERT_EQ(fired, timers.begin()->first);
    ASSERT_TRUE(shard_.store->key() == timers.begin()->second);
    timers.erase(timers.begin());
  }

  void use_timers() {
    const size_t domain = below(2);
    const Millis time = static_cast<Millis>(below(40)) - 20;
    auto& timers = model_.timers.at(domain);
    const auto [first, last] = timers.equal_range(time);
    const std::string key(shard_.store->key());
    const auto at = std::find_if(first, last, [&](const auto& one) { return one.second == key; });
    const size_t choice = below(10);
    if (choice < 5) {
      shard_.store->set_timer(static_cast<TimeDomain>(domain), time);
      if (at == last) timers.emplace(time, key);
    } else if (choice < 9) {
      shard_.store->cancel_timer(static_cast<TimeDomain>(domain), time);
      if (at != last) timers.erase(at);
    } else {
      check_pop(domain, time);
    }
  }

  void clear_key() {
    const std::string key(shard_.store->key());
    shard_.store->clear_key();
    for (size_t number = 0; number < ttls.size(); ++number) alive(number).clear();
    for (auto& timers : model_.timers)
      std::erase_if(timers, [&](const auto& one) { return one.second == key; });
  }

  void cut_or_crash() {
    shard_.store_last_cut();
    if (below(8) > 0) {
      shard_.cut();
      committed_ = model_;
      return;
    }
    if (below(2) == 0) shard_.cut();
    shard_.backend = below(4) == 0 ? StateBackend::memory : StateBackend::leveldb;
    if (below(2) == 0) shard_.backend = std::get<0>(GetParam());
    below(3) == 0 ? shard_.restore() : shard_.reopen();
    model_ = committed_;
  }

  void check_and_remove_all() {
    for (const auto& [place, map] : model_.maps) {
      shard_.store->select(place.first);
      check_scan(place.second, "", std::string(50'000, '\xff'), 1000);
      // What has a TTL is left to expire.
      if (place.second == 0) state(0).clear();
    }
    for (size_t domain = 0; domain < 2; ++domain) {
      for (size_t left = model_.timers.at(domain).size() + 1; left > 0; --left) {
        check_pop(domain, forever);
      }
    }
  }

  std::mt19937_64 random_{test_seed()};
  KeyedShard shard_{std::get<0>(GetParam()), std::get<1>(GetParam()), std::get<2>(GetParam())};
  Model model_;
  Model committed_;
  Millis now_ = -3000;
};

TEST_P(KeyedModel, AgreesThroughCutsCrashesRestoresAndBackendSwitches) {
  for (int step = 0; step < 15'000; ++step) {
    now_ += static_cast<Millis>(below(2));
    shard_.set_now(now_);
    shard_.store->prefetch(text(800));
    shard_.store->select(below(2) == 0 ? text(2) : text(800));
    below(3) == 0 ? use_timers() : use_state();
    // A timer that is cancelled or fired bears on the key's next calls.
    while (below(2) == 0) use_timers();
    ASSERT_FALSE(HasFailure()) << "at step " << step;
    if (below(1000) == 0) clear_key();
    if (below(150) == 0) cut_or_crash();
  }
  shard_.set_now(now_);
  check_and_remove_all();

  shard_.set_now(now_ + 4000);
  shard_.rest();
  EXPECT_EQ(shard_.changelog.size(), 1) << "only the manifest should be left";
}

INSTANTIATE_TEST_SUITE_P(Stores, KeyedModel,
                         ::testing::Values(std::tuple(StateBackend::memory, 1 << 20, 0),
                                           std::tuple(StateBackend::leveldb, 16 << 20, 0),
                                           std::tuple(StateBackend::leveldb, 16 << 20, 300),
                                           std::tuple(StateBackend::leveldb, 1 << 20, 20'000),
                                           std::tuple(StateBackend::leveldb, 100 << 10, 300),
                                           std::tuple(StateBackend::leveldb, 0, 0)));

}  // namespace
}  // namespace weir::testing
