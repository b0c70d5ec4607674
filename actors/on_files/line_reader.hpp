#pragma once

#include <memory>
#include <string>
#include <vector>

#include <xxhash.h>

#include "actors/batch_limit.hpp"
#include "actors/on_files/file_layout.hpp"
#include "messages/batch.hpp"

namespace weir {

/// Reads one file or pipe as records, a line, a CSV row or a JSON value each. Blank lines and CSV
/// headers are no records.
class LineReader {
 public:
  /// Carries on where `heads` stand if the file still begins with what they have applied.
  /// Otherwise it is a new file. With no `source`, it holds plain lines.
  LineReader(std::string job, Input input, const SourceSpec* source,
             const std::vector<Head>& heads);

  /// Adds a range and its records, and keeps no whole record back. False at the end of the input.
  bool read(Records& records, const BatchLimit& limit);

 private:
  void start(uint32_t incarnation);
  bool learn_layout();
  bool skip_to(int64_t offset);
  size_t first_record(std::string_view text, bool ends_input);
  void take_piece(std::string_view piece, bool ends_input, Range& range, Records& records);
  void take_end(Range& range, Records& records);
  void add_record(std::string_view ending, const Range& range, Records& records);
  void trim_json(Record& record) const;
  void mark(Range& range);

  XXH3_state_t hash_{};  ///< Of every byte read, but for `open_row_`.
  std::string job_;
  Input input_;
  const SourceSpec* source_;
  std::optional<TextStream> stream_;
  std::optional<FileLayout> layout_;  ///< None until the stream has shown enough.
  std::string open_row_;              ///< CSV that is read again with the next piece.
  std::string begun_;  ///< A record whose end has not come yet; cut short if it is too long.
  size_t begun_size_ = 0;
  Position position_;
  int64_t line_ = 1;  ///< At `position_`.
  int64_t begun_lines_ = 0;
};

}  // namespace weir
