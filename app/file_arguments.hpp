#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/plan.hpp"

namespace weir {

/// The inputs of each job, from arguments of the form `STEP=FILE` or `JOB.STEP=FILE`.
std::map<std::string, std::vector<Input>> inputs_by_job(const Plan& plan,
                                                        const std::vector<std::string>& arguments);

}  // namespace weir
