#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/load.hpp"
#include "tests/support/temp_dir.hpp"

namespace weir::testing {

using Strings = std::vector<std::string>;

/// Sees the variables TOPICS=a,b and EMPTY, and no others.
inline Plan load_text(std::string_view name, std::string_view text, LoadOptions options = {}) {
  options.environment = [](const std::string& variable) -> std::optional<std::string> {
    if (variable == "TOPICS") return "a,b";
    if (variable == "EMPTY") return "";
    return std::nullopt;
  };
  const TempDir directory;
  return load_plan(directory.write(name, text), options);
}

/// A YAML file with the one job `j`. Its steps start on line 4.
inline std::string job_with(const Strings& steps) {
  std::string text = "jobs:\n  j:\n    steps:\n";
  for (const std::string& step : steps) text += "      " + step + "\n";
  return text;
}

inline const std::string source_step = "s: {type: source, topic: in}";
inline const std::string sink_step = "z: {type: sink, input: s, topic: out}";
inline const std::string copy_job = job_with({source_step, sink_step});

/// A job in which `steps` stand between the source `s` and a sink that reads `x`. They start on
/// line 5.
inline std::string job_around(Strings steps) {
  steps.insert(steps.begin(), source_step);
  steps.emplace_back("z: {type: sink, input: x, topic: out}");
  return job_with(steps);
}

}  // namespace weir::testing
