#pragma once

#include <memory>

#include "actors/steps/operator.hpp"
#include "actors/steps/shard_setting.hpp"

namespace weir {

/// Runs a step of the operator API. One with no key does not use `setting`.
std::unique_ptr<Operator> host_operator(const JobPlan& plan, const Step& step,
                                        const ShardSetting& setting);

}  // namespace weir
