#include "actors/ledger.hpp"

#include <algorithm>
#include <functional>

#include "messages/replay.hpp"

namespace weir {

Counts zero_counts(const JobPlan& plan) {
  using Zeros = std::vector<int64_t>;
  return {Zeros(plan.steps.size()), Zeros(plan.ports.size()), Zeros(plan.counters.size())};
}

void add_to(std::vector<int64_t>& sums, const std::vector<int64_t>& more) {
  std::ranges::transform(more, sums, sums.begin(), std::plus{});
}

void add_to(Counts& sums, const Counts& more) {
  add_to(sums.taken, more.taken);
  add_to(sums.emitted, more.emitted);
  add_to(sums.counters, more.counters);
}

Counts counts_of(const JobPlan& plan, const Cuts& cuts) {
  Counts counts = zero_counts(plan);
  for (const auto& cut : cuts) add_to(counts, cut->counts);
  return counts;
}

void Ledger::propose(const Cuts& cuts) {
  const std::scoped_lock lock(mutex_);
  for (const auto& cut : cuts) proposed_.push_back({cut->shard, cut->head, cut->counts});
}

void Ledger::confirm() {
  const std::scoped_lock lock(mutex_);
  for (const Proposal& proposal : std::exchange(proposed_, {})) add_to(committed_, proposal.counts);
}

void Ledger::resolve(const std::map<ShardId, Head>& recovered) {
  const std::scoped_lock lock(mutex_);
  for (const Proposal& proposal : std::exchange(proposed_, {})) {
    const auto head = recovered.find(proposal.shard);
    if (head != recovered.end() && head->second == proposal.head)
      add_to(committed_, proposal.counts);
  }
}

Counts Ledger::counts() const {
  const std::scoped_lock lock(mutex_);
  return committed_;
}

std::vector<StepTotals> totals_of(const JobPlan& plan, const Counts& counts) {
  std::vector<StepTotals> totals;
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    const Step& step = plan.steps[index];
    StepTotals& row = totals.emplace_back(step.name, counts.taken[index]);
    if (plan.ports[step.ports.front()].name != "out") row.ports.emplace_back("out", 0);
    for (const PortId port : step.ports) {
      if (counts.emitted[port] == 0 && plan.ports[port].name == skipped_port) continue;
      row.ports.emplace_back(plan.ports[port].name, counts.emitted[port]);
    }
    row.ports.emplace_back("dead-letter", counts.emitted[step.dead_letter]);

    // The route reports ports only. All that one record did there is counted by one shard, so a
    // step's input is exactly what its feeding ports emitted, and a source's is what it made.
    if (index >= plan.route_steps) continue;
    for (const PortId port : step.inputs) row.in += counts.emitted[port];
    if (step.inputs.empty()) {
      for (const auto& [name, count] : row.ports) row.in += count;
    }
  }
  for (size_t index = 0; index < plan.counters.size(); ++index) {
    const Counter& counter = plan.counters[index];
    totals[counter.step].counters.emplace_back(counter.name, counts.counters[index]);
  }
  return totals;
}

}  // namespace weir
