#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "actors/testing/job_driver.hpp"
#include "actors/testing/record_diff.hpp"

namespace weir::testing {

/// One case of a test file, checked against its job and with its row filled in.
struct TestCase {
  struct Send {
    std::vector<std::pair<std::string, TopicRecord>> records;  ///< Each with its source.
  };
  struct Advance {
    Millis duration = 0;
  };
  struct Crash {};
  struct End {};
  /// All that has been committed since the last.
  struct Output {
    std::map<std::string, std::vector<ExpectedRecord>> topics;
    std::vector<ExpectedRecord> dead_letters;
    Comparison how;
  };
  struct Expect {
    int line = 0;
    std::optional<Output> output;
    std::map<std::string, Figures> ledger;
  };
  using Action = std::variant<Send, Advance, Crash, End, Expect>;

  std::string name;
  int line = 0;
  std::vector<Action> steps;
};

/// A test file's cases, for one of the configs that it names.
struct TestSuite {
  std::string file;
  std::string config;  ///< Empty if the file names only one.
  Plan plan;
  DriverOptions options;
  std::vector<TestCase> cases;
};

/// Runs a case on a fresh job, up to its first failure. Returns a report of that, if there is one.
std::optional<std::string> run_case(const TestSuite& suite, const TestCase& test);

}  // namespace weir::testing
