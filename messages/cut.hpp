#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/arena.hpp"
#include "messages/head.hpp"
#include "messages/state_changes.hpp"

namespace weir {

/// A place that takes output, and what it accepts.
struct Target {
  std::string topic;
  std::filesystem::path file;  ///< If set, output goes here, a line a record.
  int32_t partitions = 1;
  std::optional<int32_t> only_partition;
  size_t max_bytes = std::numeric_limits<size_t>::max();
  bool needs_key = false;
  /// How far from now a timestamp may lie, to be taken and to stay readable.
  Millis max_age = forever;
  Millis max_lead = forever;
};

struct Output {
  std::string_view key;
  std::string_view value;
  std::string_view headers;
  Millis timestamp = 0;
};

struct TargetOutputs {
  std::shared_ptr<const Target> target;
  std::vector<Output> records;
};

/// Events counted since the last cut.
struct Counts {
  std::vector<int64_t> taken;    ///< By each step.
  std::vector<int64_t> emitted;  ///< On each port.
  std::vector<int64_t> counters;
};

/// All that a shard did since its last cut. It commits whole or not at all.
struct Cut {
  ShardId shard = 0;
  Head head;
  StateChanges state;
  std::vector<TargetOutputs> outputs;
  std::vector<Arena> arenas;  ///< Own the outputs' bytes.
  Counts counts;
};

using Cuts = std::vector<std::shared_ptr<Cut>>;

}  // namespace weir
