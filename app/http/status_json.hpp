#pragma once

#include <string>

#include "actors/monitor/inspector.hpp"

namespace weir {

/// Every job of this node, summed over its stages and over all nodes.
std::string status_json(Inspector& inspector);

}  // namespace weir
