#pragma once

#include <string>

#include "actors/cluster/network.hpp"
#include "actors/job.hpp"

// The two ends of a connection between a source and a shard on another node.

namespace weir {

GatewayActor spawn_gateway(caf::actor_system& system, const Network& network);

/// Spawns a stand-in for a shard behind `gateway`. It takes `source` down with it when the link
/// breaks or the shard stalls.
ShardInbox spawn_remote_shard(const SourceActor& source, const Job& job, ShardId shard,
                              const std::string& address, const GatewayActor& gateway);

}  // namespace weir
