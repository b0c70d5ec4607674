#pragma once

#include <memory>
#include <string>
#include <vector>

#include <xxhash.h>

#include "actors/on_files/byte_stream.hpp"
#include "actors/on_files/csv_rows.hpp"
#include "messages/batch.hpp"

namespace weir {

/// Reads one file or pipe as records, a line or a CSV row each. Blank lines and CSV headers are
/// no records.
class LineReader {
 public:
  /// Carries on where `heads` stand if the file still begins with what they have applied.
  /// Otherwise it is a new file.
  LineReader(const std::string& job, Input input, std::optional<CsvRows> csv,
             const std::vector<Head>& heads);

  /// Adds a range and its records, and keeps no whole record back. False at the end of the input.
  bool read(Records& records);

 private:
  void start(uint32_t incarnation);
  bool skip_to(int64_t offset);
  size_t first_record(std::string_view text, bool ends_input);
  void take_piece(std::string_view piece, bool ends_input, Range& range, Records& records);
  void add_line(std::string_view ending, const Range& range, Records& records);
  void mark(Range& range);

  XXH3_state_t hash_{};  ///< Of every byte read, but for `open_row_`.
  Input input_;
  std::unique_ptr<ByteStream> stream_;
  std::optional<CsvRows> csv_;
  std::string open_row_;  ///< CSV that is read again with the next piece.
  std::string begun_;     ///< A line whose end has not come yet; cut short if it is too long.
  size_t begun_size_ = 0;
  Position position_;
  int64_t line_ = 1;
};

}  // namespace weir
