#include "actors/heads.hpp"

#include <algorithm>
#include <random>

#include <fmt/ranges.h>

#include "messages/failure.hpp"

namespace weir {

uint64_t random_number() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>(1)(device);
}

Head first_head(const JobPlan& plan) {
  const Head nothing{
      .job = {.id = random_number()}, .shards = plan.shards, .seed = random_number()};
  return upgraded_head(nothing, plan, {});
}

Cuts cuts_of_heads(const std::vector<Head>& heads) {
  Cuts cuts;
  for (ShardId shard = 0; shard < heads.size(); ++shard) {
    cuts.push_back(std::make_shared<Cut>(Cut{.shard = shard, .head = heads[shard]}));
  }
  return cuts;
}

Position position_in(const Positions& positions, const Input& input) {
  const auto found = positions.find(input);
  return found == positions.end() ? Position{} : found->second;
}

Position lowest_position(const std::vector<Head>& heads, const Input& input) {
  Position lowest = position_in(heads.front().next, input);
  for (const Head& head : heads) lowest = std::min(lowest, position_in(head.next, input));
  return lowest;
}

void raise_positions(Positions& positions, const Positions& reached) {
  for (const auto& [input, position] : reached) {
    Position& known = positions[input];
    known = std::max(known, position);
  }
}

Positions highest_positions(const std::vector<Head>& heads) {
  Positions highest;
  for (const Head& head : heads) raise_positions(highest, head.next);
  return highest;
}

bool positions_agree(const std::vector<Head>& heads) {
  return std::ranges::all_of(highest_positions(heads), [&](const auto& entry) {
    return lowest_position(heads, entry.first) == entry.second;
  });
}

std::vector<std::string> orphaned_steps(const Head& head, const JobPlan& plan) {
  std::vector<std::string> orphans;
  for (const auto& [name, stored] : head.keyed_steps) {
    const auto step = std::ranges::find(plan.steps, name, &Step::name);
    if (step == plan.steps.end() || !step->holds_state() ||
        step->state_signature != stored.signature) {
      orphans.push_back(name);
    }
  }
  return orphans;
}

Head upgraded_head(Head head, const JobPlan& plan, const std::vector<std::string>& dropped) {
  ++head.job.version;
  head.plan_hash = plan.hash;
  for (const std::string& step : dropped) {
    head.keyed_steps.erase(step);
    head.event_times.erase(step);
  }
  for (const Step& step : plan.steps) {
    // No earlier state can have the new version as its epoch.
    if (step.holds_state())
      head.keyed_steps.try_emplace(step.name, step.state_signature, head.job.version);
  }
  return head;
}

void require_usable_state(const Head& head, const JobPlan& plan) {
  if (head.shards != plan.shards) {
    throw Failure(Remedy::refuse,
                  "the job was created with {} shards and cannot run with {}; set shards back, or "
                  "give the job a new name",
                  head.shards, plan.shards);
  }
  if (const auto orphans = orphaned_steps(head, plan); !orphans.empty()) {
    throw Failure(Remedy::refuse,
                  "state is stored for step {0}, which this config renames, removes or gives "
                  "another key; undo that, or start the step afresh with `weir upgrade CONFIG "
                  "--drop-state {1}`",
                  fmt::join(orphans, ", "), fmt::join(orphans, " --drop-state "));
  }
}

void require_same_plan(const Head& head, const JobPlan& plan) {
  require_usable_state(head, plan);
  if (head.plan_hash != plan.hash) {
    throw Failure(Remedy::refuse,
                  "the job's inputs, or its steps up to the keyed ones, are not those that it last "
                  "ran with; undo the change, or stop all nodes and run `weir upgrade CONFIG`");
  }
}

}  // namespace weir
