#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/expression.hpp"
#include "messages/field_table.hpp"
#include "messages/time.hpp"

// The steps by which records enter and leave a job.

namespace weir {

enum class Format { json, raw, csv };
enum class Tombstones { dead_letter, drop, forward };
enum class FieldType { string, integer, real, boolean, uuid, enumeration, time };

struct DeclaredField {
  std::string name;
  Slot slot = 0;
  FieldType type = FieldType::string;
  bool required = false;
  std::vector<std::string> values;     ///< Of an enumeration.
  int64_t nanos_per_unit = 1'000'000;  ///< Of a time given as a number.
};

struct NamedExpression {
  std::string name;
  Expression value;
};

/// Ports: out, dropped (tombstones; only with Tombstones::drop).
struct SourceSpec {
  std::vector<std::string> topics;
  Format format = Format::json;
  std::vector<std::string> columns;  ///< Of CSV.
  char separator = ',';
  Tombstones tombstones = Tombstones::dead_letter;
  std::vector<DeclaredField> fields;
  /// How far an event's time may trail the latest before it in its partition.
  Millis out_of_order = 1'000;
  /// How long a partition that is read to its end may stay silent and still hold time back.
  Millis idle_after = 10'000;
};

/// A sink or a side output. Exactly one of `topic`, `topic_from` and `file` is set.
/// Ports: out (what was written; no step can read it).
struct SinkSpec {
  bool side_output = false;
  std::string topic;
  std::optional<Expression> topic_from;
  std::filesystem::path file;
  std::vector<std::string> allow;  ///< Globs.
  std::string fallback;            ///< Takes events whose own topic cannot be used.
  bool create = false;
  std::optional<Expression> key;
  std::vector<NamedExpression> headers;
  bool stamp_now = false;
  std::optional<Expression> timestamp;
};

}  // namespace weir
