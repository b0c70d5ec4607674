#pragma once

#include <functional>
#include <map>

#include "actors/on_kafka/transactions.hpp"
#include "state/local_state.hpp"

namespace weir {

/// Brings the local stores of the claimed shards up to their changelog, reading only what they
/// lack, and returns their heads. Calls `create_job` if shard 0 is among them and has no head.
std::map<ShardId, Head> restore(const KafkaJob& kafka, LocalState& state, const Claim& claim,
                                const std::function<void()>& create_job,
                                const Cancellation& cancellation);

}  // namespace weir
