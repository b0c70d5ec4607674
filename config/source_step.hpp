#pragma once

#include "config/plan_hash.hpp"
#include "config/step_reader.hpp"

namespace weir::config {

StepSpec read_source(StepReader& step);

/// Adds all that decides which events a source makes.
void add_source(Digest& digest, const SourceSpec& source);

}  // namespace weir::config
