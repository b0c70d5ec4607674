#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "actors/run.hpp"
#include "config/plan.hpp"

namespace weir {

/// Reads each source's files one after the other, and the sources in turn, so that a join does not
/// have to hold all of one side. Tables come first. Sets `reached_end` with the last batch.
std::unique_ptr<Reader> read_files(const JobPlan& plan, const std::vector<Input>& inputs,
                                   std::vector<Head> heads, std::atomic<bool>& reached_end);

}  // namespace weir
