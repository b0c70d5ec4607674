#pragma once

#include <filesystem>

#include "config/section.hpp"

namespace weir {

/// For files and job tests: makes sources and sinks take and give JSON in place of binary values
/// and keys. A schema file still shapes each value, and the registry is never asked.
void spell_records_as_json(Plan& plan);

namespace config {

/// Gives each Avro or Protobuf source and sink its parsed file, or else the registry. Paths are
/// relative to `directory`.
void open_schemas(Plan& plan, const Option& jobs, const std::filesystem::path& directory);

}  // namespace config
}  // namespace weir
