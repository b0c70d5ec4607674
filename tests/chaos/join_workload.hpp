#pragma once

#include <memory>

#include "tests/chaos/workload.hpp"

namespace weir::chaos {

/// The red-green job, with a short wait and TTL. Each event is accounted for by exactly one output.
std::unique_ptr<Workload> make_join_workload(uint64_t seed);

}  // namespace weir::chaos
