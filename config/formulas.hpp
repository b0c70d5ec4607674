#pragma once

#include "config/step_options.hpp"
#include "config/step_reader.hpp"

namespace weir::config {

/// See StepOptions::formulas. A formula reads term N as the field in slot N.
Formulas read_formulas(const Option& option, StepReader& step, const Names& functions,
                       const Names& variables);

}  // namespace weir::config
