#pragma once

#include "config/step_options.hpp"
#include "config/step_reader.hpp"

namespace weir::config {

/// How the loader reads a step of the operator API. `type` must outlive the result.
StepKind operator_kind(const StepType& type);

}  // namespace weir::config
