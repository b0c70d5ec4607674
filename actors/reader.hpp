#pragma once

#include <memory>

#include "actors/job.hpp"
#include "actors/run.hpp"
#include "messages/protocol.hpp"

namespace weir {

/// Spawns, on a thread of its own and linked to `source`, the actor that does all its blocking.
ReaderActor spawn_reader(const SourceActor& source, const Job& job, std::shared_ptr<Run> run);

}  // namespace weir
