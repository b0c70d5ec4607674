#include "app/test_command.hpp"

#include <fmt/ranges.h>

#include "actors/testing/test_file.hpp"
#include "app/config_arguments.hpp"
#include "config/load.hpp"

namespace weir {
namespace {

using testing::TestSuite;

std::vector<TestSuite> read_suites(const std::vector<std::string>& files,
                                   const std::vector<StepType>& step_types) {
  const auto load_config = [&](const auto& file, const auto& overrides, const auto& jobs) {
    return load({file.string(), overrides, jobs, step_types});
  };
  std::vector<TestSuite> suites;
  std::vector<std::string> mistakes;
  for (const std::string& file : files) {
    try {
      std::ranges::move(testing::read_test_file(file, load_config), std::back_inserter(suites));
    } catch (const ConfigError& error) {
      mistakes.emplace_back(error.what());
    }
  }
  if (!mistakes.empty()) throw ConfigError(fmt::to_string(fmt::join(mistakes, "\n")));
  return suites;
}

}  // namespace

bool test_command(const std::vector<std::string>& files, const std::vector<StepType>& step_types) {
  size_t passed = 0;
  size_t failed = 0;
  for (const TestSuite& suite : read_suites(files, step_types)) {
    fmt::print("{}{}{}\n", suite.file, suite.config.empty() ? "" : " on ", suite.config);
    for (const testing::TestCase& test : suite.cases) {
      const auto failure = run_case(suite, test);
      ++(failure ? failed : passed);
      fmt::print("{} {}\n{}", failure ? "FAIL" : "ok  ", test.name, failure.value_or(""));
      std::fflush(stdout);
    }
  }
  fmt::print("{} passed, {} failed\n", passed, failed);
  return failed == 0;
}

}  // namespace weir
