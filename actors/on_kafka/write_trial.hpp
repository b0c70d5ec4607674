#pragma once

#include "actors/on_kafka/kafka_job.hpp"
#include "messages/cut.hpp"

namespace weir {

enum class Permission { granted, denied, unknown };

/// Finds out whether the job may write to a topic, and leaves no record in it. Throws Failure.
Permission try_writing(const KafkaJob& kafka, const Target& target);

}  // namespace weir
