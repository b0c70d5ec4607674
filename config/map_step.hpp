#pragma once

#include "config/step_reader.hpp"

namespace weir::config {

/// A field or meta that a step defines.
struct Definition {
  std::string name;
  Syntax syntax;
  Option option;
};

/// A section of names with expressions. A nested section builds an object.
std::vector<Definition> read_definitions(const Option& option);

/// Such a section as meta, which it adds to `output`, the lineage of what leaves the step.
std::vector<MetaDefinition> read_meta(const Option& option, StepReader& step, Lineage& output);

StepSpec read_map(StepReader& step);

}  // namespace weir::config
