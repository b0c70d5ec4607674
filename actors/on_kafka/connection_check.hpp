#pragma once

#include <functional>
#include <string>

#include "actors/on_kafka/kafka_job.hpp"

namespace weir {

enum class Verdict { fine, warning, fault };

using Finding = std::function<void(Verdict, const std::string&)>;

/// Tries what the job will need of the cluster, beside nodes that may be running. It creates no
/// topic and writes no record. Throws Failure if the cluster is out of reach.
void check_connection(KafkaJob& kafka, const Finding& report);

}  // namespace weir
