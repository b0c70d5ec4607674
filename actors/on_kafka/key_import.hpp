#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "actors/on_kafka/kafka_job.hpp"

namespace weir {

struct KeyImport {
  std::vector<std::string> topics;
  std::vector<std::string> files;
  std::filesystem::path state_dir;
  /// A plan with the step too, whose source, key and time say how to read the records.
  const JobPlan* reading = nullptr;
  std::string step;
  const Expression* where = nullptr;
  Millis since = never;
};

struct ImportCounts {
  size_t read = 0;
  size_t stored = 0;
  size_t known = 0;  ///< Already held, with the same time or a later one.
  size_t expired = 0;
  size_t left_out = 0;  ///< By `where`.
  size_t unreadable = 0;
  std::string first_problem;
};

/// Records in a stopped job's dedup step the keys of these records, as if it had passed them.
/// Creates the job if it has never run. Doing it twice changes nothing more.
ImportCounts import_keys(KafkaJob& kafka, const KeyImport& request);

}  // namespace weir
