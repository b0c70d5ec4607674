#pragma once

#include <optional>

#include "actors/on_files/csv_rows.hpp"
#include "actors/on_files/json_records.hpp"
#include "actors/on_files/text_stream.hpp"

namespace weir {

/// How a file's records are told apart. With neither `csv` nor `json`, each line is one.
struct FileLayout {
  std::optional<CsvRows> csv;
  std::optional<JsonRecords> json;
  size_t title_size = 0;  ///< The bytes above a CSV header.
};

/// Looks at as much of a stream's beginning as it takes. Nothing if a pipe stays silent for
/// `wait_ms` before that. Throws a Failure for a file that is packed rather than text.
std::optional<FileLayout> find_layout(TextStream& stream, const SourceSpec& source, int wait_ms);

}  // namespace weir
