#pragma once

#include "actors/on_kafka/connection_check.hpp"

namespace weir {

/// Asks the schema registry for what the job's sources and sinks will need of it, if anything.
void check_registry(const JobPlan& job, const Finding& report);

}  // namespace weir
