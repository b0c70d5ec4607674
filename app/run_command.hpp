#pragma once

#include <string>
#include <vector>

#include "actors/on_kafka/kafka_membership.hpp"
#include "app/config_arguments.hpp"

namespace weir {

struct RunArguments {
  ConfigArguments config;
  std::string state_dir;
  bool until_end = false;
  KafkaOptions kafka;
  std::vector<std::string> inputs;
  std::string output_dir;
  std::string summary;
};

/// `weir run`: runs a node until it is stopped, halts, or reaches the end of its input.
void run_command(const RunArguments& arguments);

}  // namespace weir
