#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "messages/arena.hpp"

struct csv_parser;

namespace weir {

/// Reads CSV as RFC 4180 defines it, and drops spaces round a cell that are not in quotes.
class CsvParser {
 public:
  explicit CsvParser(char separator);

  /// Splits one row into `cells()`, or says why it cannot.
  std::optional<std::string_view> split(std::string_view row, Arena& arena);
  /// An empty cell with no quotes has a null data pointer.
  const std::vector<std::string_view>& cells() const { return cells_; }

  /// The size of the whole lines that hold the first row; 0 if those are no valid row; nothing if
  /// `text` ends within it.
  std::optional<size_t> row_size(std::string_view text, bool ends_input);

 private:
  bool feed(std::string_view text);
  /// Ends the text, and makes ready for another. False if a quote is open.
  bool finish();
  static void on_cell(void* text, size_t size, void* self);
  static void on_row(int terminator, void* self);

  std::shared_ptr<csv_parser> parser_;
  std::vector<std::string_view> cells_;
  Arena* arena_ = nullptr;  ///< With none, cells are not kept.
  size_t rows_ = 0;
};

}  // namespace weir
