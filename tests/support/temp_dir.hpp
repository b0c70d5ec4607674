#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

#include "actors/testing/scratch_dir.hpp"

namespace weir::testing {

/// A ScratchDir that tests put files in.
class TempDir : public ScratchDir {
 public:
  std::filesystem::path operator/(std::string_view name) const { return path() / name; }

  /// Creates or replaces a file, and returns its path.
  std::filesystem::path write(std::string_view name, std::string_view content) const {
    std::ofstream(path() / name, std::ios::binary) << content;
    return path() / name;
  }
};

}  // namespace weir::testing
