#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "config/step_options.hpp"

namespace weir {

/// what() lists every mistake, one a line, each with its file, line and a suggestion.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct LoadOptions {
  /// Each `a.b.c=VALUE`.
  std::vector<std::string> overrides;
  /// The jobs to run, enabled or not. With none, every enabled job.
  std::vector<std::string> jobs;
  /// Looks up `${VAR}`. If unset, the process's environment does.
  std::function<std::optional<std::string>(const std::string& name)> environment;
  /// Says what is wrong with a librdkafka setting, if anything. If unset, any setting passes.
  std::function<std::optional<std::string>(const std::string& name, const std::string& value)>
      check_kafka_property;
  /// Types of step beside the loader's own.
  std::vector<StepType> step_types;
};

/// Reads a YAML or INI file, told apart by its extension, and checks all of it.
Plan load_plan(const std::filesystem::path& file, const LoadOptions& options = {});

}  // namespace weir
