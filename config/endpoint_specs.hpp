#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/expression.hpp"
#include "messages/field_table.hpp"
#include "messages/time.hpp"

// The steps by which records enter and leave a job.

namespace weir {

class Schema;
struct RegistrySettings;

enum class Format { json, raw, csv, avro, protobuf, int64 };
enum class Tombstones { dead_letter, drop, forward };
enum class FieldType { string, integer, real, boolean, uuid, enumeration, time };

/// Where the schemas of Avro or Protobuf values or keys come from: a file, or else the registry,
/// which frames each record with its schema's id.
struct SchemaSpec {
  Format language = Format::avro;
  std::string file;
  std::string message;  ///< Of Protobuf.
  std::string subject;  ///< Of a sink. With none, it is named after the topic.
  std::shared_ptr<const Schema> from_file;
  std::shared_ptr<const RegistrySettings> registry;
};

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
  /// In place of `topics`: a regular expression that a topic's whole name matches.
  std::string topic_pattern;
  std::function<bool(std::string_view)> matches_pattern;  ///< Null with no pattern.
  Format format = Format::json;
  /// With Format::json, records are spelled as JSON, and read as if this schema had held them.
  std::optional<SchemaSpec> schema;
  Format key_format = Format::raw;
  std::optional<SchemaSpec> key_schema;
  bool key_may_be_text = false;      ///< With Format::json: a key that is not JSON is a string.
  std::vector<std::string> columns;  ///< Of CSV.
  std::vector<Slot> column_slots;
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
  Format format = Format::raw;  ///< With raw, a value leaves as it is.
  /// With Format::json, records are spelled as JSON, and written as this schema would hold them.
  std::optional<SchemaSpec> schema;
  std::optional<Expression> key;
  Format key_format = Format::raw;
  std::optional<SchemaSpec> key_schema;
  bool carries_key = false;  ///< `key` is the record's own, which is to get another format.
  std::vector<NamedExpression> headers;
  bool stamp_now = false;
  std::optional<Expression> timestamp;
};

}  // namespace weir
