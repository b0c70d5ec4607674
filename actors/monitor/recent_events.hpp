#pragma once

#include <vector>

#include "actors/monitor/report.hpp"
#include "config/plan.hpp"
#include "messages/cut.hpp"

namespace weir {

/// The last few dead letters in the cuts.
std::vector<RecentEvent> last_dead_letters(const JobPlan& plan, const Cuts& cuts, Millis now);

/// The last few records in the cuts for this side output's topic or file.
std::vector<RecentEvent> last_side_events(const Step& step, const Cuts& cuts, Millis now);

/// Adds `more`, and keeps the newest few, newest first.
void keep_newest(std::vector<RecentEvent>& events, const std::vector<RecentEvent>& more);

bool is_side_output(const Step& step);

}  // namespace weir
