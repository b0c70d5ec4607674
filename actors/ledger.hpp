#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "config/plan.hpp"
#include "messages/cut.hpp"

namespace weir {

Counts zero_counts(const JobPlan& plan);

/// `more` may be shorter.
void add_to(std::vector<int64_t>& sums, const std::vector<int64_t>& more);
void add_to(Counts& sums, const Counts& more);

Counts counts_of(const JobPlan& plan, const Cuts& cuts);

struct StepTotals {
  std::string step;
  int64_t in = 0;
  /// "out", then the step's other ports, then "dead-letter". They add up to `in`, unless the
  /// step is an operator that holds events or makes its own.
  std::vector<std::pair<std::string, int64_t>> ports;
  std::vector<std::pair<std::string, int64_t>> counters;  ///< An operator's own figures.
};

/// One for each step of the plan.
std::vector<StepTotals> totals_of(const JobPlan& plan, const Counts& counts);

/// What this process's shards of one job have committed. Any thread may use it.
class Ledger {
 public:
  explicit Ledger(const JobPlan& plan) : plan_(plan), committed_(zero_counts(plan)) {}

  /// Notes cuts that are about to be committed.
  void propose(const Cuts& cuts);
  /// Counts the proposed cuts.
  void confirm();
  /// After a commit of unknown outcome: counts the proposed cuts whose heads were recovered.
  void resolve(const std::map<ShardId, Head>& recovered);

  Counts counts() const;
  std::vector<StepTotals> totals() const { return totals_of(plan_, counts()); }

 private:
  struct Proposal {
    ShardId shard;
    Head head;
    Counts counts;
  };

  const JobPlan& plan_;
  mutable std::mutex mutex_;
  Counts committed_;
  std::vector<Proposal> proposed_;
};

}  // namespace weir
