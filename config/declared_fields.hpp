#pragma once

#include <vector>

#include "config/step_reader.hpp"

namespace weir::config {

/// In the order of FieldType.
const Names& field_type_names();

/// Reads a source's `fields`, and notes their types in the step's lineage.
std::vector<DeclaredField> read_declared_fields(const Option& fields, StepReader& step);

}  // namespace weir::config
