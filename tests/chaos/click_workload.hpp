#pragma once

#include <memory>

#include "tests/chaos/workload.hpp"

namespace weir::chaos {

/// The click job, with a sink for its duplicates, so that every click has exactly one output.
/// Headers carry each click's index and input partition through the job.
std::unique_ptr<Workload> make_click_workload(uint64_t seed);

}  // namespace weir::chaos
