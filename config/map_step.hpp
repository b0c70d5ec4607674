#pragma once

#include "config/step_reader.hpp"

namespace weir::config {

StepSpec read_map(StepReader& step);

}  // namespace weir::config
