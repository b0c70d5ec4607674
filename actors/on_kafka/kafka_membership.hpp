#pragma once

#include <memory>

#include "actors/job.hpp"
#include "actors/run.hpp"

namespace weir {

class KafkaJob;

struct KafkaOptions {
  bool create_topics = false;
  bool drain = false;
};

/// Opens the job's local store. Polling then prepares its topics and joins its consumer group.
std::shared_ptr<Membership> join_on_kafka(Job& job, const Plan& plan, const KafkaOptions& options);

/// The clients of what join_on_kafka returned, for as long as that lives.
std::weak_ptr<const KafkaJob> kafka_job_of(const std::shared_ptr<Membership>& membership);

}  // namespace weir
