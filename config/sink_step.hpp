#pragma once

#include "config/step_reader.hpp"

namespace weir::config {

StepSpec read_sink(StepReader& step);
StepSpec read_side_output(StepReader& step);

}  // namespace weir::config
