#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <deque>

#include "actors/ledger.hpp"
#include "config/plan.hpp"
#include "messages/time.hpp"
#include "state/local_state.hpp"

namespace weir {

/// How a job's share of `node.memory` is spent.
struct Budget {
  explicit Budget(size_t bytes);

  size_t state;  ///< The indexes and caches of keyed steps.
  size_t store_buffers;
  size_t window;  ///< Input that is read but not yet committed: the source's credit.
  size_t uncut;   ///< Output that waits for a cut.
  size_t kafka_queues;
};

class Monitor;
class Network;

/// What all the actors of one job, or one stage of it, on this node share. It outlives them.
struct Job {
  Job(JobPlan job_plan, size_t memory, unsigned route_lanes, Clock time);

  size_t keyed_steps() const {
    return static_cast<size_t>(std::ranges::count_if(plan.steps, &Step::holds_state));
  }

  /// What a keyed step gets on each of this node's shards.
  size_t step_memory(size_t local_shards) const {
    return budget.state / local_shards / std::max<size_t>(keyed_steps(), 1);
  }

  LocalState::Options store_options(bool sync) const {
    return {sync, budget.store_buffers, plan.shards * keyed_steps()};
  }

  const JobPlan plan;
  const Budget budget;
  const unsigned lanes;  ///< How many copies of the route run side by side.
  const Clock clock;
  // Set before the job starts:
  Network* network = nullptr;  ///< Null with no cluster section.
  bool until_end = false;      ///< Stop once the input, as it stood at the start, is committed.

  Ledger ledger{plan};
  const std::shared_ptr<Monitor> monitor;
  /// At most `budget.uncut`; less while transactions of that size time out.
  std::atomic<size_t> cut_limit = budget.uncut;
  /// Raised by each round of the committer, to show that it is not stuck.
  std::atomic<uint64_t> commit_rounds = 0;
  /// Raised by the source. A job test waits for it.
  std::atomic<uint64_t> acked_batches = 0;
};

using Jobs = std::deque<Job>;

/// One for each stage of each job, in order, with equal shares of the node's memory.
Jobs make_jobs(const Plan& plan, unsigned lanes, const Clock& clock = wall_clock);

/// Each job's ledger, over all its stages.
std::vector<std::pair<const JobPlan*, std::vector<StepTotals>>> ledgers_of(const Jobs& jobs);

}  // namespace weir
