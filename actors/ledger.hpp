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

struct StepTotals {
  std::string step;
  int64_t in = 0;
  /// "out", then the step's other ports, then "dead-letter". They add up to `in`, unless the
  /// step is an operator that holds events or makes its own.
  std::vector<std::pair<std::string, int64_t>> ports;
  std::vector<std::pair<std::string, int64_t>> counters;  ///< An operator's own figures.

  /// Adds the same step's totals in another stage.
  StepTotals& operator+=(const StepTotals& other);
};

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

  std::vector<StepTotals> totals() const;

 private:
  struct Proposal {
    ShardId shard;
    Head head;
    Counts counts;
  };

  void add(const Counts& counts);

  const JobPlan& plan_;
  mutable std::mutex mutex_;
  Counts committed_;
  std::vector<Proposal> proposed_;
};

}  // namespace weir
