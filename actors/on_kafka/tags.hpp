#pragma once

#include <vector>

#include "actors/on_kafka/kafka_job.hpp"
#include "messages/head.hpp"

// The group's offsets serve lag monitoring; recovery never starts from them. Each carries the job's
// id as its tag, which shows when someone else has moved it, or the changelog is lost.

namespace weir {

kafka::GroupOffsets tagged(const Positions& positions, uint64_t job_id);

/// Where a new job or a new input starts: at untagged group offsets, or else as `start` says.
/// A tagged one means that the job ran before; unless it `may_have_run`, that halts.
Positions start_positions(const KafkaJob& kafka, const std::vector<Input>& inputs,
                          bool may_have_run);

/// Puts the tables among `positions` at their beginning. Whoever gives inputs new positions calls
/// this last: a table that lacked rows would give wrong pairs with no sign of it.
void rewind_tables(const KafkaJob& kafka, Positions& positions);

/// Halts if the offsets of `inputs` show an outside reset, or a re-created topic.
void check_tags(const KafkaJob& kafka, const std::vector<Input>& inputs, uint64_t job_id);

}  // namespace weir
