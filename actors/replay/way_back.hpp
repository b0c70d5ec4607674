#pragma once

#include <map>
#include <string>
#include <string_view>

#include "config/plan.hpp"

namespace weir {

/// The steps at which one event became a dead letter, each with whether a dedup before it kept the
/// event's key.
using FailedSteps = std::map<std::string, bool, std::less<>>;

/// How a replayed event reaches the steps that failed it, and no branch that it has completed.
struct WayBack {
  std::string shortcuts;  ///< For Replay.
  std::string obstacle;   ///< If not empty, why no replay could be exact.
  /// A dedup decides on the whole record, before an explode takes it apart.
  bool judges_whole_record = false;
};

WayBack find_way_back(const JobPlan& plan, std::string_view topic, const FailedSteps& failed);

}  // namespace weir
