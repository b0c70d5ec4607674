#include "actors/job.hpp"

#include "config/stages.hpp"

namespace weir {

Jobs make_jobs(const Plan& plan, unsigned lanes, const Clock& clock) {
  std::vector<JobPlan> stages;
  for (const JobPlan& job : plan.jobs)
    std::ranges::move(stages_of(job), std::back_inserter(stages));
  Jobs jobs;
  for (JobPlan& stage : stages)
    jobs.emplace_back(std::move(stage), plan.node.memory / stages.size(), lanes, clock);
  return jobs;
}

std::vector<std::pair<const JobPlan*, std::vector<StepTotals>>> ledgers_of(const Jobs& jobs) {
  std::vector<std::pair<const JobPlan*, std::vector<StepTotals>>> ledgers;
  for (const Job& job : jobs) {
    auto totals = job.ledger.totals();
    if (job.plan.stage.empty()) {
      ledgers.emplace_back(&job.plan, std::move(totals));
      continue;
    }
    for (size_t step = 0; step < totals.size(); ++step) ledgers.back().second[step] += totals[step];
  }
  return ledgers;
}

}  // namespace weir
