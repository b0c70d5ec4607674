#pragma once

#include "actors/joins/stored.hpp"
#include "messages/text_buffer.hpp"

namespace weir::joins {

/// Writes the current key's pairs. A thousand events a side make a million, so a large product is
/// stored and paid off a piece at a time.
class Pairs {
 public:
  /// Indexes of a left and a right half.
  using Cell = std::pair<size_t, size_t>;

  /// Products go to `port`. `owed` is the figure in the key's summary.
  Pairs(KeyedStore& store, api::Port port, uint64_t& owed)
      : rows_(store, "rows"), columns_(store, "columns"), port_(port), owed_(owed) {}

  void emit(api::Port port, const Half& left, const Half& right, Context& context);

  /// Every left with every right, but for one cell. No pairs may be owed.
  void begin_product(const BySide<Halves>& halves, std::optional<Cell> but, Context& context);
  void pay_piece(Context& context);

 private:
  /// A left half, and the column that it skips or one past the last.
  using Row = std::pair<uint64_t, Half>;

  void emit_row(const Half& left, const Halves& columns, uint64_t skipped, Context& context);

  MapState<uint64_t, Row> rows_;
  ListState<Half> columns_;
  api::Port port_;
  uint64_t& owed_;
  TextBuffer json_;
};

}  // namespace weir::joins
