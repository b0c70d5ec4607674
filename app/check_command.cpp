#include "app/check_command.hpp"

#include <fmt/ranges.h>

namespace weir {

void check_command(const ConfigArguments& arguments) {
  for (const JobPlan& job : load(arguments).jobs) {
    fmt::print("{}: ok, {} steps in {} shards, reading {}\n", job.name, job.steps.size(),
               job.shards, fmt::join(job.input_topics(), ", "));
  }
}

}  // namespace weir
