#include "config/stages.hpp"

#include <algorithm>

#include "config/plan_hash.hpp"
#include "config/topic_name.hpp"

namespace weir {
namespace {

bool heads_stage(const Step& step) {
  return !step.keying.keyed_sources.empty();
}

JobPlan later_stage(const JobPlan& job, const Step& head) {
  JobPlan stage = job;
  stage.stage = head.name;
  stage.group_id += "." + head.name;
  stage.changelog_topic = stage.group_id + std::string(changelog_suffix);
  stage.start_at_latest = false;
  return stage;
}

}  // namespace

bool has_stages(const JobPlan& job) {
  return std::ranges::any_of(job.steps, heads_stage);
}

std::vector<JobPlan> stages_of(const JobPlan& job) {
  std::vector<JobPlan> stages{job};
  std::vector<std::set<size_t>> runs_in(job.steps.size());
  for (size_t index = 0; index < job.steps.size(); ++index) {
    const Step& step = job.steps[index];
    std::set<size_t> feeding;
    for (const PortId port : step.inputs) feeding.merge(std::set(runs_in[job.ports[port].step]));
    if (!heads_stage(step)) {
      runs_in[index] = feeding.empty() ? std::set<size_t>{0} : feeding;
      continue;
    }
    JobPlan stage = later_stage(job, step);
    config::Digest hash;
    hash.add("linked", step.name).add("signature", step.state_signature).add("inlet", *step.inlet);
    for (const size_t from : feeding) {
      const Link link{stages[from].group_id + ".to." + step.name + std::string(link_suffix), index};
      stages[from].links_out.push_back(link);
      stage.links_in.push_back(link);
      hash.add("link", link.topic);
    }
    stage.hash = hash.value();
    runs_in[index] = {stages.size()};
    stages.push_back(std::move(stage));
  }
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    for (size_t step = 0; step < job.steps.size(); ++step) {
      stages[stage].steps[step].elsewhere = !runs_in[step].contains(stage);
    }
  }
  return stages;
}

}  // namespace weir
