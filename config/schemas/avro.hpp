#pragma once

#include <string>
#include <vector>

#include "config/schemas/schema.hpp"

// libavro's schemas drop logical types and defaults, and its reader has no limits. So weir has its
// own.

namespace weir::schemas::avro {

enum class Form {
  null,
  boolean,
  int32,
  int64,
  bytes,
  string,
  fixed,
  enumeration,
  array,
  map,
  record,
  choice,
  // Last, since a union tries its exact branches first.
  float64,
  float32,
};

enum class Logic { none, decimal, date, time, uuid };

struct Type;

struct Field {
  std::string name;
  const Type* type = nullptr;
  Value fallback;  ///< The default as the schema spells it, or missing.
};

struct Type {
  Form form = Form::null;
  Logic logic = Logic::none;
  int scale = 0;  ///< Digits after the point: of a decimal, or of a time in milliseconds.
  int precision = 0;
  size_t size = 0;    ///< Of a fixed.
  size_t weight = 0;  ///< Of a record's names, for the Allowance.
  std::vector<std::string> symbols;
  std::vector<Field> fields;
  const Type* item = nullptr;  ///< Of an array or a map.
  std::vector<const Type*> branches;
};

std::unique_ptr<BoundSchema> bind(const Type& type, const FieldTable& table);
Value read(const Type& type, std::string_view bytes, Arena& arena);
void write(const Type& type, Value value, std::string& out, Arena& arena);

}  // namespace weir::schemas::avro
