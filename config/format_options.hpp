#pragma once

#include "config/step_reader.hpp"

// The options for record formats that sources and sinks share.

namespace weir::config {

/// As the config spells it.
std::string format_name(Format format);

/// None if the option is absent or faulty.
std::optional<Format> read_key_format(StepReader& step);

/// Reads `schema`, `message` and a sink's `subject`, each after `prefix`. None unless `format`,
/// which is what the option of that name gave, has schemas.
std::optional<SchemaSpec> read_schema_options(StepReader& step, const std::string& prefix,
                                              std::optional<Format> format, Role role);

}  // namespace weir::config
