#include "actors/ledger.hpp"

#include <algorithm>
#include <functional>

namespace weir {

Counts zero_counts(const JobPlan& plan) {
  using Zeros = std::vector<int64_t>;
  return {Zeros(plan.steps.size()), Zeros(plan.ports.size()), Zeros(plan.counters.size())};
}

void add_to(std::vector<int64_t>& sums, const std::vector<int64_t>& more) {
  std::ranges::transform(more, sums, sums.begin(), std::plus{});
}

StepTotals& StepTotals::operator+=(const StepTotals& other) {
  in += other.in;
  for (size_t index = 0; index < ports.size(); ++index)
    ports[index].second += other.ports[index].second;
  for (size_t index = 0; index < counters.size(); ++index)
    counters[index].second += other.counters[index].second;
  return *this;
}

void Ledger::propose(const Cuts& cuts) {
  const std::scoped_lock lock(mutex_);
  for (const auto& cut : cuts) proposed_.push_back({cut->shard, cut->head, cut->counts});
}

void Ledger::confirm() {
  const std::scoped_lock lock(mutex_);
  for (const Proposal& proposal : std::exchange(proposed_, {})) add(proposal.counts);
}

void Ledger::resolve(const std::map<ShardId, Head>& recovered) {
  const std::scoped_lock lock(mutex_);
  for (const Proposal& proposal : std::exchange(proposed_, {})) {
    const auto head = recovered.find(proposal.shard);
    if (head != recovered.end() && head->second == proposal.head) add(proposal.counts);
  }
}

void Ledger::add(const Counts& counts) {
  add_to(committed_.taken, counts.taken);
  add_to(committed_.emitted, counts.emitted);
  add_to(committed_.counters, counts.counters);
}

std::vector<StepTotals> Ledger::totals() const {
  const std::scoped_lock lock(mutex_);
  std::vector<StepTotals> totals;
  for (size_t index = 0; index < plan_.steps.size(); ++index) {
    const Step& step = plan_.steps[index];
    StepTotals& row = totals.emplace_back(step.name, committed_.taken[index]);
    if (plan_.ports[step.ports.front()].name != "out") row.ports.emplace_back("out", 0);
    for (const PortId port : step.ports) {
      row.ports.emplace_back(plan_.ports[port].name, committed_.emitted[port]);
    }
    row.ports.emplace_back("dead-letter", committed_.emitted[step.dead_letter]);

    // The route reports ports only. All that one record did there is counted by one shard, so a
    // step's input is exactly what its feeding ports emitted, and a source's is what it made.
    if (index >= plan_.route_steps) continue;
    for (const PortId port : step.inputs) row.in += committed_.emitted[port];
    if (step.inputs.empty()) {
      for (const auto& [name, count] : row.ports) row.in += count;
    }
  }
  for (size_t index = 0; index < plan_.counters.size(); ++index) {
    const Counter& counter = plan_.counters[index];
    totals[counter.step].counters.emplace_back(counter.name, committed_.counters[index]);
  }
  return totals;
}

}  // namespace weir
