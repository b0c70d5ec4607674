#include "actors/on_files/csv_rows.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "config/text.hpp"
#include "messages/failure.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

using config::lower_case;

/// A title or comments may stand above the header.
constexpr int64_t header_lines = 20;

}  // namespace

CsvRows::CsvRows(const SourceSpec& source) : source_(source), parser_(source.separator) {
  for (const std::string& column : source.columns) names_.push_back(lower_case(column));
}

size_t CsvRows::first_record(std::string_view text, bool ends_input) {
  const size_t line = text.find('\n') + 1;
  if (text.substr(0, line).find('"') == std::string_view::npos) return line;
  const bool is_cut = text.size() > longest_multiline_row;
  const std::string_view rows = without_bom(text.substr(0, longest_multiline_row));
  const auto size = parser_.row_size(rows, ends_input && !is_cut);
  if (!size) return is_cut ? line : 0;
  return *size == 0 ? line : static_cast<size_t>(rows.data() - text.data()) + *size;
}

bool CsvRows::is_header(const Record& record, Arena& arena) {
  // Further down, a header comes from joining files. Few rows need splitting to rule that out.
  const std::string_view start =
      record.value.substr(std::min(record.value.find_first_not_of("\" \t"), record.value.size()));
  if (record.line > header_lines && lower_case(start.substr(0, names_[0].size())) != names_[0])
    return false;
  if (parser_.split(record.value, arena)) return false;

  size_t in_place = 0;
  std::set<std::string> named;
  for (size_t index = 0; const std::string_view cell : parser_.cells()) {
    const std::string name = lower_case(config::trim(cell));
    if (std::ranges::count(names_, name) > 0) named.insert(name);
    if (index < names_.size() && names_[index] == name) ++in_place;
    ++index;
  }
  // A data row may well hold a column's name, but hardly most of them.
  if (named.size() * 2 <= names_.size()) return false;
  if (in_place == named.size()) return true;
  throw Failure(Remedy::refuse,
                "{}, line {}: the header is {}, but the columns of step {} are {}; list them in "
                "the file's order",
                record.range->input.file, record.line, excerpt(record.value),
                record.range->input.step, fmt::join(source_.columns, ", "));
}

}  // namespace weir
