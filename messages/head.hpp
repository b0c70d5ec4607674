#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "messages/position.hpp"
#include "messages/time.hpp"

namespace weir {

/// Which job a shard or a slice belongs to.
struct JobVersion {
  uint64_t id = 0;       ///< Random, chosen when the job is created.
  uint32_t version = 0;  ///< Raised whenever the plan or the positions are replaced.

  bool operator==(const JobVersion&) const = default;
};

/// What a keyed step's stored state was built with.
struct KeyedState {
  uint64_t signature = 0;  ///< A hash of the step's kind, key and key types.
  uint32_t epoch = 0;      ///< Part of every state key; a new one starts the state afresh.

  bool operator==(const KeyedState&) const = default;
};

/// How far event time has come for one step.
struct EventTime {
  Millis watermark = never;
  std::map<Input, Millis> latest;

  bool operator==(const EventTime&) const = default;
};

/// A shard's last record in each transaction: all that it needs, beside state, to carry on.
struct Head {
  JobVersion job;
  uint64_t plan_hash = 0;
  ShardId shards = 0;
  uint64_t seed = 0;  ///< Of key fingerprints.
  std::map<std::string, KeyedState> keyed_steps;
  Millis clock = 0;
  Positions next;
  std::map<std::string, EventTime> event_times;

  bool operator==(const Head&) const = default;
};

}  // namespace weir
