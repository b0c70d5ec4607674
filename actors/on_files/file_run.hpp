#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "actors/job.hpp"
#include "actors/run.hpp"

namespace weir {

struct FileOptions {
  std::vector<Input> inputs;
  std::filesystem::path output_dir;
};

/// What damaged state amounts to with no changelog to restore it from.
inline Failure beyond_repair(const std::exception& damage) {
  return {Remedy::halt,
          "{}; put back a copy of the state and output directories, or read all input again with "
          "a new --state-dir and --output-dir",
          damage.what()};
}

/// Opens the job's local store, and undoes what a killed run left in its output files. The job
/// then has a single term, with every shard and input.
std::shared_ptr<Membership> start_on_files(Job& job, const Plan& plan, FileOptions options);

}  // namespace weir
