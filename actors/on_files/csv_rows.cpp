#include "actors/on_files/csv_rows.hpp"

#include <algorithm>
#include <functional>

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

CsvRows::CsvRows(const SourceSpec& source) : source_(&source), parser_(source.separator) {
  for (const std::string& column : source.columns) names_.push_back(lower_case(column));
  sorted_names_.insert(names_.begin(), names_.end());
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

std::optional<size_t> CsvRows::title_size(std::string_view head, bool is_all) {
  Arena arena;
  size_t size = 0;
  for (int64_t line = 0; line < header_lines; ++line) {
    const size_t end = head.find('\n', size);
    if (end == std::string_view::npos && !is_all && head.size() < longest_multiline_row)
      return std::nullopt;
    const std::string_view row = without_bom(head.substr(size, end - size));
    if (header_in(row, parser_, arena) != Header::none) return size;
    // Data stands above a header too, where files were joined. It fills more cells than a title.
    const auto filled = std::ranges::count_if(parser_.cells(), std::not_fn(is_null));
    if (end == std::string_view::npos || filled > 2 || filled >= std::ssize(names_)) break;
    size = end + 1;
  }
  return 0;
}

bool CsvRows::holds_no_data(const Record& record, Arena& arena) {
  const std::string_view row = record.value;
  const auto is_filler = [&](char c) { return c == source_->separator || c == ' '; };
  if (std::ranges::all_of(row, is_filler)) return true;

  // Further down, a header comes from joining files. Few rows need splitting to rule that out.
  const std::string_view start = row.substr(std::min(row.find_first_not_of("\" \t"), row.size()));
  if (record.line > header_lines && lower_case(start.substr(0, names_[0].size())) != names_[0])
    return false;
  const Header header = header_in(row, parser_, arena);
  if (header == Header::reordered) {
    throw Failure(Remedy::refuse,
                  "{}, line {}: the header is {}, but the columns of step {} are {}; list them in "
                  "the file's order",
                  record.range->input.file, record.line, excerpt(row), record.range->input.step,
                  fmt::join(source_->columns, ", "));
  }
  if (header == Header::none && record.line <= header_lines) refuse_other_separator(record, arena);
  return header == Header::as_listed;
}

CsvRows::Header CsvRows::header_in(std::string_view row, CsvParser& parser, Arena& arena) const {
  if (parser.split(row, arena)) return Header::none;
  size_t in_place = 0;
  std::set<std::string> named;
  for (size_t index = 0; const std::string_view cell : parser.cells()) {
    const std::string name = lower_case(config::trim(cell));
    if (sorted_names_.contains(name)) named.insert(name);
    if (index < names_.size() && names_[index] == name) ++in_place;
    ++index;
  }
  // A data row may well hold a column's name, but hardly most of them.
  if (named.size() * 2 <= names_.size()) return Header::none;
  return in_place == named.size() ? Header::as_listed : Header::reordered;
}

void CsvRows::refuse_other_separator(const Record& record, Arena& arena) const {
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvParser parser(separator);
    if (names_.size() == 1 || header_in(record.value, parser, arena) == Header::none) continue;
    throw Failure(Remedy::refuse, "{}, line {}: the header is {}; give step {} `separator: {}`",
                  record.range->input.file, record.line, excerpt(record.value),
                  record.range->input.step,
                  separator == '\t' ? "tab" : fmt::format("\"{}\"", separator));
  }
}

}  // namespace weir
