#pragma once

#include "config/load.hpp"
#include "config/section.hpp"

namespace weir::config {

KafkaSettings read_kafka_settings(const Option& kafka, const LoadOptions& options);

}  // namespace weir::config
