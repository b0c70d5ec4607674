#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <google/protobuf/wire_format_lite.h>

#include "config/schemas/schema.hpp"

// What reading and writing need of libprotobuf's descriptors. Its dynamic messages would cost more
// than all the rest of a job.

namespace weir::schemas::protobuf {

using Wire = google::protobuf::internal::WireFormatLite;

struct Message;

struct Enum {
  std::map<int32_t, std::string> names;
  std::map<std::string, int32_t, std::less<>> numbers;
};

struct Field {
  std::string name;
  uint32_t number = 0;
  Wire::FieldType type = Wire::TYPE_BOOL;
  Wire::WireType wire_type = Wire::WIRETYPE_VARINT;
  bool repeated = false;
  bool packed = false;
  bool required = false;
  bool has_presence = false;
  Value fallback;              ///< What it reads as when a record lacks it.
  std::vector<size_t> rivals;  ///< The other fields of its oneof.
  const Message* message = nullptr;
  const Enum* values = nullptr;
};

/// What a message is in JSON.
enum class Shape {
  object,
  map_entry,
  wrapper,   ///< Its only field: Int32Value and its kin, Struct and ListValue.
  any_json,  ///< google.protobuf.Value.
  timestamp,
  duration,
};

struct Message {
  Shape shape = Shape::object;
  size_t weight = 0;          ///< Of its names and defaults, for the Allowance.
  std::vector<Field> fields;  ///< By number.
  std::vector<const Message*> nested;

  const Field* find(uint32_t number) const {
    if (number - 1 < fields.size() && fields[number - 1].number == number)
      return &fields[number - 1];
    const auto found = std::ranges::lower_bound(fields, number, {}, &Field::number);
    return found != fields.end() && found->number == number ? &*found : nullptr;
  }
};

inline bool is_map(const Field& field) {
  return field.message != nullptr && field.message->shape == Shape::map_entry;
}

inline constexpr int64_t nanos_per_second = 1'000'000'000;

std::unique_ptr<BoundSchema> bind(const Message& message, const FieldTable& table);
Value read(const Message& message, std::string_view bytes, Arena& arena);
void write(const Message& message, Value value, std::string& out, Arena& arena);

}  // namespace weir::schemas::protobuf
