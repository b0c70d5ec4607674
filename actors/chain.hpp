#pragma once

#include <memory>
#include <vector>

#include <caf/fwd.hpp>

#include "actors/job.hpp"
#include "actors/run.hpp"
#include "messages/protocol.hpp"

namespace weir {

/// Step actors in topological order. What travels along it comes back to `owner`.
struct Chain {
  struct Stop {
    StepActor actor;
    const Step* step = nullptr;  ///< Null for the slicer, links and dead letters.
    /// A batch with no event on these ports passes the stop by. With none, every batch stops.
    std::vector<PortId> inputs;
    bool holds_events = false;  ///< So a batch's repeat trip stops here too.
    bool is_timed = false;      ///< So every first trip does.
    /// Events point into the operators that they have passed, so one must outlive its actor for as
    /// long as a batch is on its way.
    std::shared_ptr<const void> hosted;
  };

  std::vector<Stop> stops;
  StepActor owner;
};

// These spawn one actor for each step, linked to `owner`.

/// Sources, the stateless steps before the shards, and the slicer.
std::shared_ptr<const Chain> spawn_route(const StepActor& owner, const Job& job);

/// One shard's steps, and its writer of dead letters.
std::shared_ptr<const Chain> spawn_shard_steps(const StepActor& owner, const Job& job,
                                               const std::shared_ptr<Run>& run, ShardId shard,
                                               const Head& head, size_t local_shards);

/// Sends a visit to its next stop.
void move_on(Visit<Batch> visit);
void move_on(Visit<Cut> visit);
void move_on(Visit<KeyQuestion> visit);

}  // namespace weir
