#pragma once

#include "config/step_reader.hpp"

namespace weir::config {

/// Reads `columns` and `separator`, once the source's format and fields are known.
void read_csv_options(StepReader& step, SourceSpec& source);

}  // namespace weir::config
