#pragma once

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "messages/failure.hpp"

namespace weir {

inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_usage = 2;

/// For the write that has just failed.
inline Failure lost_output() {
  return {Remedy::halt, "cannot write standard output: {}", std::generic_category().message(errno)};
}

/// Tells the user of a failure, and returns the exit code for it.
inline int report_failure(const Failure& failure) {
  std::fprintf(stderr, "weir: %s\n", failure.what());  // fmt would throw at a closed pipe.
  return failure.remedy() == Remedy::refuse ? exit_bad_usage : exit_failed;
}

}  // namespace weir
