#include "actors/steps/csv_parser.hpp"

#include <csv.h>

namespace weir {
namespace {

constexpr unsigned char options = CSV_STRICT | CSV_EMPTY_IS_NULL;
/// More than a config can list as columns.
constexpr size_t most_cells = 1 << 16;

void destroy(csv_parser* parser) {
  csv_free(parser);
  delete parser;
}

}  // namespace

CsvParser::CsvParser(char separator) : parser_(new csv_parser, destroy) {
  csv_init(parser_.get(), options | CSV_STRICT_FINI);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(separator));
  csv_set_blk_size(parser_.get(), size_t{16} << 10);
}

std::optional<std::string_view> CsvParser::split(std::string_view row, Arena& arena) {
  arena_ = &arena;
  rows_ = 0;
  cells_.clear();
  const bool is_valid = feed(row);
  const bool is_closed = finish();
  if (!is_valid) return "a quote stands inside a cell; quote the whole cell, and double that quote";
  if (!is_closed) return "a quote is never closed";
  if (rows_ > 1) return "it holds more than one row";
  return std::nullopt;
}

std::optional<size_t> CsvParser::row_size(std::string_view text, bool ends_input) {
  arena_ = nullptr;
  rows_ = 0;
  size_t size = 0;
  bool is_valid = true;
  while (is_valid && rows_ == 0 && size < text.size()) {
    const size_t end = std::min(text.find('\n', size), text.size() - 1) + 1;
    is_valid = feed(text.substr(size, end - size));
    size = end;
  }
  const bool is_whole = rows_ > 0 && text[size - 1] == '\n';
  const bool is_closed = finish();
  if (is_valid && !is_whole && !ends_input) return std::nullopt;
  return is_valid && (is_whole || is_closed) ? size : 0;
}

bool CsvParser::feed(std::string_view text) {
  return csv_parse(parser_.get(), text.data(), text.size(), on_cell, on_row, this) == text.size();
}

bool CsvParser::finish() {
  if (csv_fini(parser_.get(), on_cell, on_row, this) == 0) return true;
  // libcsv resets itself only after an ending that it accepts.
  csv_set_opts(parser_.get(), options);
  csv_fini(parser_.get(), nullptr, nullptr, nullptr);
  csv_set_opts(parser_.get(), options | CSV_STRICT_FINI);
  return false;
}

void CsvParser::on_cell(void* text, size_t size, void* self) {
  auto& parser = *static_cast<CsvParser*>(self);
  if (parser.arena_ != nullptr && parser.cells_.size() < most_cells)
    parser.cells_.push_back(parser.arena_->copy({static_cast<const char*>(text), size}));
}

void CsvParser::on_row(int /*terminator*/, void* self) {
  ++static_cast<CsvParser*>(self)->rows_;
}

}  // namespace weir
