#pragma once

#include <memory>
#include <optional>
#include <string>

namespace weir {

inline constexpr std::string_view standard_input = "-";

/// The bytes of a file, unpacked if it is gzip, or of a pipe.
class ByteStream {
 public:
  static std::unique_ptr<ByteStream> open(const std::string& path);

  virtual ~ByteStream() = default;

  /// Whether opening it again gives the same bytes.
  virtual bool is_repeatable() const = 0;

  /// The number of bytes read: 0 at the end, and nothing if a pipe stays silent for `wait_ms`.
  virtual std::optional<size_t> read(char* into, size_t size, int wait_ms) = 0;
};

}  // namespace weir
