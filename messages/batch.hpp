#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "messages/arena.hpp"
#include "messages/event.hpp"
#include "messages/head.hpp"

namespace weir {

using PortId = uint32_t;
using Events = std::span<Event* const>;

/// Records as a reader found them, with the bytes that they point to.
struct Records {
  /// A reader stops adding records at this weight.
  static constexpr size_t full_weight = size_t{1} << 20;
  /// Roughly what a record costs in memory beside its bytes, so that tiny ones count too.
  static constexpr size_t weight_per_record = 128;

  /// Keeps a record whose bytes already lie in `arena`.
  void add(const Record& record) { weigh(items.emplace_back(record)); }
  /// For a record that was built within `items`.
  void weigh(const Record& record) {
    weight += record.key.size() + record.value.size() + record.headers.size() + weight_per_record;
  }
  bool full() const { return weight >= full_weight; }

  Arena arena;
  std::string received;  ///< In place of `arena`, for records that came from another node.
  /// At most one for each input. A range may hold no record, yet move a position.
  std::deque<Range> ranges;
  std::vector<Record> items;
  size_t weight = 0;
  bool end_of_input = false;
};

/// The events that the route put on one port, by the offsets of their records. One shard counts
/// them, so that the ledger holds committed work only, and each piece once.
struct Tally {
  const Range* range = nullptr;
  PortId port = 0;
  std::span<const int64_t> offsets;
};

/// How far time has come in one input, for one keyed step. Every shard hears of it.
struct TimeMark {
  const Range* range = nullptr;
  PortId inlet = 0;
  Millis latest = never;  ///< Among the step's events in the range; from a link, a watermark.
  Millis complete_until = never;
  std::optional<bool> idle;  ///< A link says so itself.
};

struct Batch;

/// All of one shard's events within the ranges of `batch->records`.
struct Slice {
  JobVersion job;
  std::shared_ptr<Batch> batch;
  std::vector<Tally> tallies;
};

/// Events that visit steps together. One actor at a time has it.
struct Batch {
  explicit Batch(size_t port_count) : ports(port_count) {}

  std::shared_ptr<const Records> records;
  /// The route's batch that a shard's batch borrows events from.
  std::shared_ptr<const Batch> parent;
  Arena arena;
  /// The events on each of the job's ports, in the order of their records.
  std::vector<std::vector<Event*>> ports;
  std::vector<TimeMark> marks;
  std::vector<int64_t> counters;  ///< Changes to the job's counters; empty if there are none.
  Millis now = 0;

  // In the route:
  uint64_t sequence = 0;
  std::vector<Slice> slices;  ///< What the slicer made of it, one for each shard.

  // In a shard:
  size_t output_bytes = 0;  ///< What sinks and state took on.
  bool repeat = false;      ///< This is not the batch's first trip through the steps.
  bool wants_repeat = false;
  bool timers_are_due = false;  ///< More than one trip should fire.
};

}  // namespace weir
