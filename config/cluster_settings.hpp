#pragma once

#include <optional>

#include "config/plan.hpp"
#include "config/section.hpp"

namespace weir::config {

std::optional<Address> read_address(const Option& option);

std::optional<ClusterSettings> read_cluster_settings(const Option& cluster);

}  // namespace weir::config
