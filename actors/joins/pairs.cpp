#include "actors/joins/pairs.hpp"

#include <algorithm>

#include "messages/json_writer.hpp"

namespace weir::joins {
namespace {

constexpr uint64_t pairs_per_piece = 1024;
constexpr uint64_t dropped_per_piece = 65'536;

}  // namespace

void Pairs::emit(api::Port port, const Half& left, const Half& right, Context& context) {
  json_.clear();
  (json_ += R"({"left":)") += left.json();
  (json_ += R"(,"right":)") += right.json();
  json_ += R"(,"diff":)";
  static_cast<void>(append_json(json_, Value::integer(std::abs(left.time - right.time))));
  json_ += '}';
  context.emit_new(port, json_.view(), std::max(left.timestamp, right.timestamp));
}

void Pairs::begin_product(const BySide<Halves>& halves, std::optional<Cell> but, Context& context) {
  const auto& [rows, columns] = halves;
  owed_ = rows.size() * columns.size() - (but ? 1 : 0);
  if (owed_ == 0) return;
  if (context.drops(port_)) return pay_piece(context);

  const bool is_small = owed_ <= pairs_per_piece;
  for (size_t row = 0; row < rows.size(); ++row) {
    const size_t skipped = but && but->first == row ? but->second : columns.size();
    is_small ? emit_row(rows[row], columns, skipped, context)
             : rows_.put(row, {skipped, rows[row]});
  }
  if (is_small) return;
  for (const Half& column : columns) columns_.add(column);
}

void Pairs::pay_piece(Context& context) {
  if (rows_.empty()) {
    const uint64_t piece = std::min(owed_, dropped_per_piece);
    context.count_dropped(port_, piece);
    owed_ -= piece;
    return;
  }
  Halves columns;
  columns_.for_each([&](Half column) { columns.push_back(std::move(column)); });
  const uint64_t before = owed_;
  rows_.for_each([&](uint64_t index, const Row& row) {
    emit_row(row.second, columns, row.first, context);
    rows_.erase(index);
    return before - owed_ < pairs_per_piece;
  });
  if (rows_.empty()) columns_.clear();
}

void Pairs::emit_row(const Half& left, const Halves& columns, uint64_t skipped, Context& context) {
  for (size_t column = 0; column < columns.size(); ++column) {
    if (column == skipped) continue;
    emit(port_, left, columns[column], context);
    --owed_;
  }
}

}  // namespace weir::joins
