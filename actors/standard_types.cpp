#include "actors/standard_types.hpp"

namespace weir {

std::vector<StepType> with_standard_types(std::vector<StepType> types) {
  return types;
}

}  // namespace weir
