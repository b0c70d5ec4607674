#pragma once

#include <array>
#include <string_view>

#include "state/keyed/page_log.hpp"
#include "state/keyed/shelf.hpp"

namespace weir::keyed {

/// Byte strings by id, as of the last cut. A block lives in the page log, found through an index
/// in RAM, or on the shelf, where the oldest go when that index is full. It is never in both.
class Blocks {
 public:
  static constexpr size_t max_size = 32 << 10;

  Blocks(StateBackend backend, const StateReader& reader, Manifest& manifest, size_t memory,
         Millis withhold_for);

  /// Empty if absent. Valid until the next call.
  std::string_view get(CellId id);
  void prefetch_index(CellId id) const;
  /// Fetches the index entry now, and the block `prefetch_lag` calls later.
  void prefetch(CellId id);

  void begin_cut(Millis now);
  /// At most once a cut for each id. An empty block deletes one that existed.
  void put(CellId id, std::string_view block, bool existed, StateChanges& out);
  void end_cut(StateChanges& out);

  /// Until its commit, a block bound for the shelf is in memory this many times as often.
  static constexpr size_t shelving_cost = 4;
  /// Whether blocks are going to the shelf.
  bool is_crowded() const;
  /// False if every block that it was opened with is known to be a whole, sound node.
  bool may_hold_others() const { return may_hold_others_; }

 private:
  using Location = PageLog::Location;
  static constexpr size_t prefetch_lag = 4;

  void clean(StateChanges& out);
  void fit_memory();

  size_t memory_;
  CellTable<Location> index_;
  size_t max_indexed_;
  PageLog log_;
  Shelf shelf_;
  std::array<CellId, prefetch_lag> prefetched_;
  bool may_hold_others_;
  size_t prefetches_ = 0;
  size_t put_bytes_ = 0;  ///< In this cut.
};

}  // namespace weir::keyed
