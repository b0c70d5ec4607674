#pragma once

#include <memory>

#include "actors/steps/operator.hpp"
#include "actors/steps/shard_setting.hpp"

namespace weir {

/// The logic of a step. One in the route does not use `setting`.
std::unique_ptr<Operator> make_operator(const JobPlan& plan, const Step& step,
                                        const ShardSetting& setting);

}  // namespace weir
