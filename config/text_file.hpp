#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace weir::config {

inline constexpr size_t max_file_bytes = 1 << 20;

class UnreadableFile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A config, a job test or a schema, as UTF-8 with plain line feeds. Throws UnreadableFile.
std::string read_text_file(const std::filesystem::path& file);

}  // namespace weir::config
