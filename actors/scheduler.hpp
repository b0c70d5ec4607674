#pragma once

#include <caf/fwd.hpp>

namespace weir {

/// Gives CAF a scheduler with one shared queue, whose workers sleep when idle, and on which the
/// actor that was last sent a message runs next on the sender's thread.
///
/// So a batch passes all of a chain's steps while it is in one core's cache. CAF's work sharing
/// moves it at every step, and its work stealing either polls or wakes idle workers late.
void use_chain_scheduler(caf::actor_system_config& config, unsigned threads);

}  // namespace weir
