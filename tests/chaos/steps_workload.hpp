#pragma once

#include <memory>

#include "tests/chaos/workload.hpp"

namespace weir::chaos {

/// steps.yaml: sales are exploded, joined to a table and summed, and a change feed is compared.
std::unique_ptr<Workload> make_steps_workload(uint64_t seed);

}  // namespace weir::chaos
