#pragma once

#include <string>

#include "actors/job.hpp"

// The ledger, for programs and for people.

namespace weir {

std::string summary_json(const Jobs& jobs);

std::string ledger_table(const Jobs& jobs);

/// One line, with no line break: what has been read, written and dead-lettered so far.
std::string progress_line(const Jobs& jobs);

}  // namespace weir
