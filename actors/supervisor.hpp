#pragma once

#include <memory>

#include <caf/fwd.hpp>

#include "actors/job.hpp"
#include "actors/run.hpp"
#include "messages/protocol.hpp"

namespace weir {

/// Spawns the actor that starts a job's runs and decides what each failure calls for. It ends
/// normally after Stop or the end of input, and with the Failure if the job halts.
SupervisorActor spawn_supervisor(caf::actor_system& system, Job& job,
                                 std::shared_ptr<Membership> membership);

}  // namespace weir
