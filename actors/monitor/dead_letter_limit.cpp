#include "actors/monitor/dead_letter_limit.hpp"

#include "actors/ledger.hpp"
#include "actors/monitor/recent_events.hpp"
#include "messages/failure.hpp"

namespace weir {
namespace {

/// Fewer events are judged as this many, so that one bad event at the start is no 100%.
constexpr double fewest_events = 100;
/// Older events fade, so that a long good past hides no bad present.
constexpr double remembered_events = 10'000;

}  // namespace

void DeadLetterLimit::check(const Cuts& cuts) {
  if (!plan_.dead_letter_limit) return;
  const auto totals = totals_of(plan_, counts_of(plan_, cuts));
  for (size_t index = 0; index < totals.size(); ++index) {
    if (plan_.steps[index].elsewhere) continue;
    Recent& recent = recent_[index];
    const int64_t dead = totals[index].ports.back().second;
    recent.taken += static_cast<double>(totals[index].in);
    recent.dead += static_cast<double>(dead);
    // Rounding must not put a share that equals the limit over it.
    const double allowed = *plan_.dead_letter_limit * std::max(recent.taken, fewest_events) + 1e-6;
    if (dead > 0 && recent.dead > allowed) halt(plan_.steps[index], recent, cuts);
    if (recent.taken > remembered_events)
      recent = {remembered_events, recent.dead * remembered_events / recent.taken};
  }
}

void DeadLetterLimit::halt(const Step& step, const Recent& recent, const Cuts& cuts) const {
  const auto letters = last_dead_letters(plan_, cuts, 0);
  const auto letter = std::ranges::find(letters, step.name, &RecentEvent::step);
  throw Failure(
      Remedy::halt,
      "step {} turned {:.0f} of its last {:.0f} events into dead letters, which is over the "
      "dead-letter-limit of {:g}%{}; the last of them are not committed, and will be read again: "
      "fix the cause, or raise the limit",
      step.name, recent.dead, recent.taken, *plan_.dead_letter_limit * 100,
      letter == letters.end() ? "" : fmt::format(" ({}: {:?})", letter->reason, letter->message));
}

}  // namespace weir
