#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "actors/on_kafka/kafka_job.hpp"

namespace weir {

/// What `weir upgrade` or `weir reset` asks for.
struct JobChange {
  /// A reset may rebuild a job whose changelog is lost.
  bool is_reset = false;
  /// Where to move every input: a time, kafka::Admin::earliest or kafka::Admin::latest.
  std::optional<int64_t> to;
  /// With `to`: another consumer group, whose offsets take its place where there are any.
  std::string to_group;
  std::vector<std::string> drop_state;
  /// Change the plan though shards stand at different positions.
  bool force = false;
};

/// Takes all of a stopped job's shards, and gives them the next version of their heads in one
/// transaction. `confirm` first gets an account of the change, and throws to call it off.
void change_job(KafkaJob& kafka, const JobChange& change,
                const std::function<void(const std::string&)>& confirm);

}  // namespace weir
