#pragma once

#include "actors/api/operator.hpp"

// Each reads the options of one kind of join.

namespace weir::joins {

api::MakeTwoInput nearest(StepOptions& options);
api::MakeTwoInput interval(StepOptions& options);
api::MakeTwoInput tumbling(StepOptions& options);
api::MakeTwoInput sliding(StepOptions& options);
api::MakeTwoInput session(StepOptions& options);
api::MakeTwoInput table(StepOptions& options);

/// Both give a stand-in for a faulty option, since the job then never runs.
Millis required_duration(StepOptions& options, const std::string& key);
size_t read_limit(StepOptions& options);

}  // namespace weir::joins
