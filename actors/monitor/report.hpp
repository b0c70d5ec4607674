#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "messages/position.hpp"
#include "messages/time.hpp"

namespace weir {

/// By step, and then by "in", port or counter. Names, since nodes may differ in their shards'
/// steps.
template <class Number>
using StepFigures = std::map<std::string, std::map<std::string, Number>>;

struct Histogram {
  static constexpr std::array<Millis, 14> bounds{
      5, 10, 25, 50, 100, 250, 500, 1'000, 2'500, 5'000, 10'000, 60'000, 600'000, 3'600'000};

  void add(Millis duration, int64_t times = 1) {
    duration = std::max<Millis>(duration, 0);
    counts[static_cast<size_t>(std::ranges::lower_bound(bounds, duration) - bounds.begin())] +=
        times;
    seconds += static_cast<double>(duration) * static_cast<double>(times) / 1000;
  }

  std::array<int64_t, bounds.size() + 1> counts{};  ///< The last is for what exceeds all bounds.
  double seconds = 0;
};

/// A dead letter, or with no reason an event of a side output.
struct RecentEvent {
  static constexpr size_t most_kept = 10;  ///< In each list.

  Millis time = 0;
  std::string step;
  std::string reason;
  std::string message;
  std::string value;  ///< Its beginning, if it is long.
};

struct ShardReport {
  Positions next;
  int64_t keys = 0;  ///< Of dedup steps, with those that await clean-up.
  int64_t bytes = 0;
};

/// How one node's part of one stage fares.
struct Report {
  std::string state = "waiting";  ///< Or restoring, connecting or running.
  std::string trouble;            ///< The last failure, until the node runs again.
  StepFigures<int64_t> totals;
  StepFigures<double> rates;  ///< A second.
  std::map<ShardId, ShardReport> shards;
  std::vector<RecentEvent> dead_letters;  ///< Newest first.
  std::map<std::string, std::vector<RecentEvent>> side_outputs;
  double back_pressure = 0;

  // These do not travel to other nodes.
  Histogram commit_time;
  Histogram end_to_end_time;
  int64_t restores = 0;
  Millis restore_time = 0;
  int64_t failures = 0;
};

}  // namespace weir
