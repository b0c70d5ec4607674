#pragma once

#include <caf/fwd.hpp>

namespace weir {

/// Gives CAF a scheduler whose workers sleep when idle. The actor that was last sent a message runs
/// next on the sender's thread, and the others that it woke follow there, unless a worker has
/// nothing else to do.
///
/// So a batch passes the route and all shards while it is in one core's cache. CAF's work sharing
/// moves it at every step, and its work stealing either polls or wakes idle workers late.
void use_chain_scheduler(caf::actor_system_config& config, unsigned threads);

}  // namespace weir
