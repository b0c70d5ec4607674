#pragma once

#include <string>

#include "actors/monitor/inspector.hpp"

namespace weir {

/// This node's figures, in Prometheus's text format.
std::string metrics_text(Inspector& inspector);

}  // namespace weir
