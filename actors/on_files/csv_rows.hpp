#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "actors/steps/csv_parser.hpp"
#include "config/plan.hpp"
#include "messages/event.hpp"

namespace weir {

/// Tells where the rows of a CSV file end, and which are headers. Its answers depend only on the
/// bytes from the row on and the line's number, so a file can be resumed at any row.
class CsvRows {
 public:
  /// A quote that is still open after this many bytes is taken for a stray one.
  static constexpr size_t longest_multiline_row = size_t{1} << 20;

  explicit CsvRows(const SourceSpec& source);

  /// The size of the first record, with its line break; 0 if more text must come. A line with a
  /// stray quote is a record by itself, so that it cannot swallow good rows.
  size_t first_record(std::string_view text, bool ends_input);

  /// The size of the title and notes above the header of a file that begins with `head`. Nothing if
  /// more must be seen, which is never so when `is_all`.
  std::optional<size_t> title_size(std::string_view head, bool is_all);

  /// Whether it is a header or an empty row. Throws a Failure if it is a header with another
  /// separator, or with the columns in another order.
  bool holds_no_data(const Record& record, Arena& arena);

 private:
  enum class Header { none, as_listed, reordered };

  Header header_in(std::string_view row, CsvParser& parser, Arena& arena) const;
  void refuse_other_separator(const Record& record, Arena& arena) const;

  const SourceSpec* source_;
  std::vector<std::string> names_;  ///< In lower case.
  std::set<std::string> sorted_names_;
  CsvParser parser_;
};

}  // namespace weir
