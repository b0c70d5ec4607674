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

struct StepTotals {
  std::string step;
  uint64_t in = 0;
  /// "out", then the step's other ports, then "dead-letter". They add up to `in`.
  std::vector<std::pair<std::string, uint64_t>> ports;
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
