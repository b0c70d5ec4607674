#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace weir::testing {

using Strings = std::vector<std::string>;

/// The values written to each topic, in no particular order.
using Outputs = std::map<std::string, Strings>;

/// Empty if every topic has the same values as often in both, else a short account of what is
/// lost and what is extra. A topic left out counts as empty.
std::string difference(Outputs expected, Outputs actual);

/// Empty if the file is missing.
std::string read_file(const std::filesystem::path& file);
/// Throws if the last line has no newline.
Strings read_lines(const std::filesystem::path& file);
/// What a run wrote to its --output-dir.
Outputs read_outputs(const std::filesystem::path& directory);

}  // namespace weir::testing
