#pragma once

#include "config/load.hpp"
#include "config/section.hpp"

namespace weir {

/// `kafka.token-command` travels to each client among its properties.
inline constexpr const char* token_command_property = "weir.token-command";

}  // namespace weir

namespace weir::config {

KafkaSettings read_kafka_settings(const Option& kafka, const LoadOptions& options);

}  // namespace weir::config
