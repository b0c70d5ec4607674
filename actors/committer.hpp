#pragma once

#include <memory>

#include <caf/fwd.hpp>

#include "actors/job.hpp"
#include "actors/run.hpp"
#include "messages/protocol.hpp"

namespace weir {

/// Spawns, on a thread of its own, the actor that recovers a run and then commits its shards'
/// cuts, one transaction at a time.
CommitterActor spawn_committer(caf::actor_system& system, Job& job, std::shared_ptr<Run> run);

}  // namespace weir
