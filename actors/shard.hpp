#pragma once

#include <memory>

#include <caf/fwd.hpp>

#include "actors/job.hpp"
#include "actors/run.hpp"
#include "messages/protocol.hpp"

namespace weir {

/// Spawns a shard and its step actors. It is one of `local_shards` that share the job's memory.
ShardActor spawn_shard(caf::actor_system& system, Job& job, std::shared_ptr<Run> run,
                       CommitterActor committer, ShardId shard, const Head& head,
                       size_t local_shards);

}  // namespace weir
