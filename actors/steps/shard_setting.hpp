#pragma once

#include "actors/steps/topics.hpp"
#include "messages/head.hpp"
#include "state/local_state.hpp"

namespace weir {

/// What the steps of a shard start from.
struct ShardSetting {
  ShardId shard = 0;
  Head head;
  Topics* topics = nullptr;
  LocalState* state = nullptr;
  size_t memory = 0;  ///< For each keyed step.
  Millis now = 0;
  bool awaits_new_input = true;
  bool has_changelog = false;

  StateReader state_of(const std::string& step) const {
    return state->reader(shard, {step, head.keyed_steps.at(step).epoch});
  }
};

}  // namespace weir
