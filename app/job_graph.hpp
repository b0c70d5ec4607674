#pragma once

#include <string>

#include "config/plan.hpp"

namespace weir {

/// What a drawing says of a step beside its name and type: topics, or a TTL. It shows no
/// expression, since one may hold a secret.
std::string step_detail(const Step& step);

std::string draw_mermaid(const std::vector<JobPlan>& jobs);
std::string draw_dot(const std::vector<JobPlan>& jobs);

}  // namespace weir
