#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "actors/testing/test_case.hpp"

namespace weir::testing {

/// Loads a config, given its file, `a.b.c=VALUE` overrides and the jobs to take.
using LoadConfig = std::function<Plan(const std::filesystem::path&, const std::vector<std::string>&,
                                      const std::vector<std::string>&)>;

/// One suite for each config that the file names. Throws a ConfigError that lists the mistakes.
std::vector<TestSuite> read_test_file(const std::filesystem::path& file, const LoadConfig& load);

}  // namespace weir::testing
