#include "actors/standard_types.hpp"

#include "actors/joins/join_step.hpp"
#include "actors/operators/aggregate.hpp"
#include "actors/operators/explode.hpp"

namespace weir {

std::vector<StepType> with_standard_types(std::vector<StepType> types) {
  types.insert(types.begin(), {join_step(), explode_step(), aggregate_step()});
  return types;
}

}  // namespace weir
