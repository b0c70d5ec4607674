#include "actors/job.hpp"

#include "actors/monitor/monitor.hpp"
#include "config/stages.hpp"

namespace weir {

/// Past a point a buffer gains little from more, while state always does. The window
/// goes on growing, since it sets how many events share the cost of a commit.
Budget::Budget(size_t bytes) : window(bytes / 8) {
  constexpr size_t buffers = 4;  // The last is the cut being committed.
  const size_t share = std::min(bytes / 8, (size_t{24} << 20) + bytes / 32);
  store_buffers = uncut = kafka_queues = share;
  state = bytes - window - buffers * share;
}

Job::Job(JobPlan job_plan, size_t memory, unsigned route_lanes, Clock time)
    : plan(std::move(job_plan)),
      budget(memory),
      lanes(route_lanes),
      clock(std::move(time)),
      monitor(std::make_shared<Monitor>(plan, ledger, clock)) {}

Jobs make_jobs(const Plan& plan, unsigned lanes, const Clock& clock) {
  std::vector<JobPlan> stages;
  for (const JobPlan& job : plan.jobs)
    std::ranges::move(stages_of(job), std::back_inserter(stages));
  // Threads and the allocator's caches take this much, whatever the jobs.
  const size_t shared = plan.node.memory - std::min<size_t>(24 << 20, plan.node.memory / 8);
  Jobs jobs;
  for (JobPlan& stage : stages)
    jobs.emplace_back(std::move(stage), shared / stages.size(), lanes, clock);
  return jobs;
}

std::vector<std::pair<const JobPlan*, std::vector<StepTotals>>> ledgers_of(const Jobs& jobs) {
  std::vector<std::pair<const JobPlan*, std::vector<StepTotals>>> ledgers;
  for (const Job& job : jobs) {
    if (!job.plan.stage.empty()) continue;
    Counts counts = zero_counts(job.plan);
    for (const Job& stage : jobs) {
      if (stage.plan.name == job.plan.name) add_to(counts, stage.ledger.counts());
    }
    ledgers.emplace_back(&job.plan, totals_of(job.plan, counts));
  }
  return ledgers;
}

}  // namespace weir
