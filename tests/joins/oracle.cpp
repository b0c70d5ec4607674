#include "tests/joins/oracle.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <xxhash.h>

namespace weir::testing {
namespace {

Millis diff(const Item& a, const Item& b) {
  return std::abs(a.time - b.time);
}

std::string pair_json(const Item& left, const Item& right) {
  return fmt::format(R"({{"left":{},"right":{},"diff":{}}})", left.json(), right.json(),
                     diff(left, right));
}

std::map<int, Items> by_key(const Items& items) {
  std::map<int, Items> keys;
  for (const Item& item : items) keys[item.key].push_back(item);
  return keys;
}

Items side_of(Items items, bool right) {
  std::erase_if(items, [&](const Item& item) { return item.is_right != right; });
  return items;
}

void end_round(const Items& round, Outputs& outputs) {
  std::vector<std::pair<Item, Item>> pairs;
  const Items sorted = in_time_order(round);
  for (const Item& left : side_of(sorted, false)) {
    for (const Item& right : side_of(sorted, true)) pairs.emplace_back(left, right);
  }
  const auto best = std::ranges::min(pairs, {}, [](const auto& pair) {
    return std::tuple(diff(pair.first, pair.second), pair.first.time, pair.second.time);
  });
  for (const auto& pair : pairs)
    outputs[pair == best ? "out" : "others"].push_back(pair_json(pair.first, pair.second));
}

/// One key's events, which know whether they have paired or overflowed.
class Group {
 public:
  Group(const Items& items, Outputs& outputs) : items_(in_time_order(items)), outputs_(outputs) {}

  const Items& items() const { return items_; }

  void pair(const Item& left, const Item& right) {
    outputs_["out"].push_back(pair_json(left, right));
    settled_.insert({&left, &right});
  }

  void join_window(Millis from, Millis to, size_t limit) {
    std::vector<const Item*> sides[2];
    for (const Item& item : items_) {
      if (item.time < from || item.time >= to || overflowed_.contains(&item)) continue;
      auto& side = sides[item.is_right ? 1 : 0];
      if (side.size() < limit) {
        side.push_back(&item);
      } else {
        overflowed_.insert(&item);
      }
    }
    for (const Item* left : sides[0]) {
      for (const Item* right : sides[1]) pair(*left, *right);
    }
  }

  void report_the_rest() {
    for (const Item& item : items_) {
      if (settled_.contains(&item)) continue;
      outputs_[overflowed_.contains(&item) ? "overflow" : "unpaired"].push_back(item.json());
    }
  }

 private:
  const Items items_;
  Outputs& outputs_;
  std::set<const Item*> settled_;
  std::set<const Item*> overflowed_;
};

template <class JoinGroup>
Outputs for_each_key(const Items& items, JoinGroup join) {
  Outputs outputs;
  for (const auto& [key, own] : by_key(items)) {
    Group group(own, outputs);
    join(group);
    group.report_the_rest();
  }
  return outputs;
}

}  // namespace

std::string Item::json() const {
  return fmt::format(R"({{"k":{},"t":{},"id":{}}})", key, time, id);
}

Items in_time_order(Items items) {
  std::ranges::sort(items, {}, [](const Item& item) {
    const std::string json = item.json();
    return std::pair(item.time, XXH3_64bits(json.data(), json.size()));
  });
  return items;
}

Outputs nearest_oracle(const Items& items, Millis wait, Millis ttl, size_t limit) {
  Outputs outputs;
  for (const auto& entry : by_key(items)) {
    Items held;
    std::optional<Millis> round_end;
    const auto pass_time = [&](Millis now) {
      if (round_end && *round_end > now) return;
      if (std::exchange(round_end, {})) end_round(std::exchange(held, {}), outputs);
      for (; !held.empty() && held.front().clock + ttl <= now; held.erase(held.begin()))
        outputs["unpaired"].push_back(held.front().json());
    };
    for (const Item& item : entry.second) {
      pass_time(item.clock);
      const Items own = side_of(held, item.is_right);
      if (std::ranges::count(own, item.json(), &Item::json) > 0) continue;
      if (own.size() == limit) {
        outputs["overflow"].push_back(item.json());
        continue;
      }
      if (own.empty() && !held.empty()) round_end = item.clock + wait;
      held.push_back(item);
    }
    pass_time(forever);
  }
  return outputs;
}

Outputs interval_oracle(const Items& items, Millis before, Millis after, const std::string& pick) {
  return for_each_key(items, [&](Group& group) {
    for (const Item& left : group.items()) {
      const Item* picked = nullptr;
      for (const Item& right : group.items()) {
        if (left.is_right || !right.is_right) continue;
        if (right.time < left.time - before || right.time > left.time + after) continue;
        if (pick == "all") {
          group.pair(left, right);
        } else if (picked == nullptr ||
                   (pick == "latest" ? right.time > picked->time
                                     : diff(left, right) < diff(left, *picked))) {
          picked = &right;
        }
      }
      if (picked != nullptr) group.pair(left, *picked);
    }
  });
}

Outputs sliding_oracle(const Items& items, Millis size, Millis slide, size_t limit) {
  return for_each_key(items, [&](Group& group) {
    for (Millis start = group.items().front().time - size; start <= group.items().back().time;
         ++start) {
      if (start % slide == 0) group.join_window(start, start + size, limit);
    }
  });
}

Outputs session_oracle(const Items& items, Millis gap, size_t limit) {
  return for_each_key(items, [&](Group& group) {
    Millis first = group.items().front().time;
    Millis last = first;
    for (const Item& item : group.items()) {
      if (item.time - last > gap)
        group.join_window(std::exchange(first, item.time), last + 1, limit);
      last = item.time;
    }
    group.join_window(first, last + 1, limit);
  });
}

}  // namespace weir::testing
