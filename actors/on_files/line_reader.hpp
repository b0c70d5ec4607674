#pragma once

#include <memory>
#include <string>
#include <vector>

#include <xxhash.h>

#include "actors/on_files/byte_stream.hpp"
#include "messages/batch.hpp"

namespace weir {

/// Reads one file or pipe as records, a line each. Blank lines are no records.
class LineReader {
 public:
  /// Carries on where `heads` stand if the file still begins with what they have applied.
  /// Otherwise it is a new file.
  LineReader(const std::string& job, Input input, const std::vector<Head>& heads);

  /// Adds a range and its records, and keeps no whole line back. False at the end of the input.
  bool read(Records& records);

 private:
  void start(uint32_t incarnation);
  bool skip_to(int64_t offset);
  void take_piece(std::string_view piece, Range& range, Records& records);
  void add_line(std::string_view ending, const Range& range, Records& records);
  void mark(Range& range);

  XXH3_state_t hash_{};  ///< Of every byte read.
  Input input_;
  std::unique_ptr<ByteStream> stream_;
  std::string begun_;  ///< A line whose end has not come yet; cut short if it is too long.
  size_t begun_size_ = 0;
  Position position_;
  int64_t line_ = 1;
};

}  // namespace weir
