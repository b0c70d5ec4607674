#pragma once

#include <string>
#include <vector>

#include "config/plan.hpp"
#include "messages/cut.hpp"

namespace weir {

uint64_t random_number();

/// The head of a job that has just been created.
Head first_head(const JobPlan& plan);

/// Cuts that give each shard of the job its head, and change nothing else.
Cuts cuts_of_heads(const std::vector<Head>& heads);

Position position_in(const Positions& positions, const Input& input);

/// The position of `input` that every head has reached.
Position lowest_position(const std::vector<Head>& heads, const Input& input);

/// Moves each of `positions` up to where `reached` has it.
void raise_positions(Positions& positions, const Positions& reached);

/// How far any head has come in each input.
Positions highest_positions(const std::vector<Head>& heads);

/// Whether all heads stand at the same place, so that a new route would apply each record once.
bool positions_agree(const std::vector<Head>& heads);

/// The steps whose stored state `plan` could not use, since they are gone or have another key.
std::vector<std::string> orphaned_steps(const Head& head, const JobPlan& plan);

/// The next version of `head`, under `plan`. The steps in `dropped` start with no state.
Head upgraded_head(Head head, const JobPlan& plan, const std::vector<std::string>& dropped);

/// Refuses a plan that would orphan state or has another number of shards, naming the remedy.
void require_usable_state(const Head& head, const JobPlan& plan);

/// Refuses to run `plan` on what another plan stored, naming the remedy.
void require_same_plan(const Head& head, const JobPlan& plan);

}  // namespace weir
