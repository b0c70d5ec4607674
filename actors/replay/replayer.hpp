#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "actors/on_kafka/kafka_job.hpp"

namespace weir {

/// Which dead letters to send again. An empty list allows all.
struct ReplayRequest {
  std::vector<std::string> reasons;
  std::vector<std::string> steps;
  Millis since = never;
  Millis until = forever;
  bool dry_run = false;
};

struct ReplayOutcome {
  std::string step;
  std::string reason;
  std::string obstacle;  ///< Empty if the letters are sent.
  bool sent_before = false;

  auto operator<=>(const ReplayOutcome&) const = default;
};

/// Sends the records of dead letters to the job's replay topic, each at most once ever, and counts
/// the letters by outcome. `whole_job` is the plan with all its stages.
std::map<ReplayOutcome, size_t> replay_letters(const KafkaJob& kafka, const JobPlan& whole_job,
                                               const ReplayRequest& request);

}  // namespace weir
