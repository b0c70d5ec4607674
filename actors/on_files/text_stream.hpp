#pragma once

#include <memory>
#include <optional>
#include <string>

#include "actors/on_files/byte_stream.hpp"

namespace weir {

/// A file or pipe as UTF-8, whose beginning can be looked at before it is read.
class TextStream {
 public:
  explicit TextStream(const std::string& path) : path_(path), bytes_(ByteStream::open(path)) {}

  const std::string& path() const { return path_; }
  bool is_repeatable() const { return bytes_->is_repeatable(); }

  /// Lengthens the head. False if a pipe stays silent for `wait_ms`.
  bool look_further(int wait_ms);
  std::string_view head() const { return head_; }
  bool head_is_all() const { return head_is_all_; }

  /// Turns every CR into a line feed, in the head and from then on.
  void end_lines_at_cr();

  /// As ByteStream::read, from the first byte of the head on.
  std::optional<size_t> read(char* into, size_t size, int wait_ms);

 private:
  std::string path_;
  std::unique_ptr<ByteStream> bytes_;
  std::string head_;
  size_t head_read_ = 0;
  bool head_is_all_ = false;
  bool ends_lines_at_cr_ = false;
};

}  // namespace weir
