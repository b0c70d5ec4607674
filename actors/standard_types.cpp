#include "actors/standard_types.hpp"

#include "actors/joins/join_step.hpp"

namespace weir {

std::vector<StepType> with_standard_types(std::vector<StepType> types) {
  types.insert(types.begin(), join_step());
  return types;
}

}  // namespace weir
