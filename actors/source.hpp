#pragma once

#include <map>
#include <memory>

#include <caf/fwd.hpp>

#include "actors/job.hpp"
#include "actors/run.hpp"
#include "messages/protocol.hpp"

namespace weir {

/// Spawns the actor that feeds this node's inputs through the route to all shards, with its reader
/// and the route's step actors. It keeps nothing, so it may be restarted at any moment. It ends
/// with user_shutdown once it has been stopped or has reached the end, and all that it read is
/// committed.
SourceActor spawn_source(caf::actor_system& system, Job& job, std::shared_ptr<Run> run,
                         CommitterActor committer, std::map<ShardId, ShardActor> local_shards);

}  // namespace weir
