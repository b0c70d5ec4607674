#pragma once

#include <vector>

#include "actors/testing/test_case.hpp"
#include "config/section.hpp"

namespace weir::testing {

/// Reads a test file's `cases`, one for each row, and checks their names against the suite's job.
std::vector<TestCase> read_cases(const config::Option& cases, const config::Option& defaults,
                                 const TestSuite& suite, config::Diagnostics& diagnostics);

}  // namespace weir::testing
