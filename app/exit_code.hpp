#pragma once

#include <cstdio>

#include "messages/failure.hpp"

namespace weir {

inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_usage = 2;

/// Tells the user of a failure, and returns the exit code for it.
inline int report_failure(const Failure& failure) {
  fmt::print(stderr, "weir: {}\n", failure.what());
  return failure.remedy() == Remedy::refuse ? exit_bad_usage : exit_failed;
}

}  // namespace weir
