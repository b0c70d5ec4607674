#pragma once

#include <string>
#include <vector>

#include "actors/testing/record_diff.hpp"
#include "config/section.hpp"

// How a test file's YAML becomes events.

namespace weir::testing {

/// A scalar with no quotes that JSON would read as a number, a boolean or null is one.
std::string to_json(const config::Tree& tree);

/// Adds the keys that `event` lacks, at any depth.
void add_defaults(config::Tree& event, const config::Tree& defaults);

/// Replaces each `$name` in `tree` by that entry of `row`.
void fill_in(config::Tree& tree, const config::Tree& row, config::Diagnostics& diagnostics);

/// An ISO 8601 time or epoch milliseconds.
std::optional<Millis> read_time(const config::Option& option);

/// The items of a list, or else the one value.
std::vector<config::Tree> items_of(const config::Tree& tree);

/// Fields, raw text or null. Under `kafka`, fields hold the rest of the record.
TopicRecord read_sent(const config::Tree& event, int32_t partitions,
                      config::Diagnostics& diagnostics);
ExpectedRecord read_expected(const config::Tree& event, config::Diagnostics& diagnostics);

}  // namespace weir::testing
