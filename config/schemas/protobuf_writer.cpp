#include <boost/container/small_vector.hpp>

#include "config/schemas/protobuf.hpp"
#include "config/schemas/values.hpp"
#include "config/schemas/wire.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"

namespace weir::schemas::protobuf {
namespace {

using Values = boost::container::small_vector<Value, 16>;

int32_t enum_number(const Enum& values, Value value) {
  if (value.is_numeric()) return to_int32(value);
  const auto found = values.numbers.find(to_text(value));
  if (found == values.numbers.end()) misfit("one of the enum's names", value);
  return found->second;
}

uint64_t bits_of(const Field& field, Value value) {
  switch (field.type) {
    case Wire::TYPE_BOOL:
      return to_bool(value) ? 1 : 0;
    case Wire::TYPE_INT32:
    case Wire::TYPE_SFIXED32:
      return static_cast<uint64_t>(int64_t{to_int32(value)});
    case Wire::TYPE_UINT32:
    case Wire::TYPE_FIXED32:
      return to_unsigned(value, UINT32_MAX);
    case Wire::TYPE_UINT64:
    case Wire::TYPE_FIXED64:
      return to_unsigned(value, UINT64_MAX);
    case Wire::TYPE_SINT32:
      return to_zigzag(to_int32(value));
    case Wire::TYPE_SINT64:
      return to_zigzag(to_int64(value));
    case Wire::TYPE_FLOAT:
      return std::bit_cast<uint32_t>(to_float(value));
    case Wire::TYPE_DOUBLE:
      return std::bit_cast<uint64_t>(to_double(value));
    case Wire::TYPE_ENUM:
      return static_cast<uint64_t>(int64_t{enum_number(*field.values, value)});
    default:
      return static_cast<uint64_t>(to_int64(value));
  }
}

/// A map's key, which JSON holds as text whatever its type.
Value key_of(const Field& field, std::string_view name) {
  if (field.type == Wire::TYPE_BOOL && (name == "true" || name == "false"))
    return Value::boolean(name == "true");
  const bool is_number = field.type != Wire::TYPE_STRING && Decimal::parse(name);
  return is_number ? Value::number(name) : Value::string(name);
}

/// The place among the fields of google.protobuf.Value.
size_t json_field_for(Value value) {
  if (value.is_null()) return 0;
  if (value.is_numeric()) return 1;
  if (value.is(Kind::string)) return 2;
  if (value.is(Kind::boolean)) return 3;
  return value.is(Kind::object) ? 4 : 5;
}

/// Writes fields by number and leaves defaults out, as generated code does, so that a key has the
/// same bytes, and so the same partition, as from any other producer.
class Writer {
 public:
  Writer(std::string& out, Arena& arena) : out_(out), arena_(arena) {}

  void write_message(const Message& message, Value value, size_t depth) {
    Values values(message.fields.size());
    if (message.shape == Shape::wrapper) {
      values[0] = value;
    } else if (message.shape == Shape::any_json) {
      values[json_field_for(value)] = value.is_null() ? Value::integer(0) : value;
    } else if (message.shape == Shape::object) {
      spread_members(message, value, values);
    } else {
      spread_time(message.shape, value, values);
    }
    write_fields(message, values, depth);
  }

 private:
  void spread_members(const Message& message, Value object, Values& values) {
    FieldFinder fields(message.fields);
    for (const auto& [name, value] :
         json_members(require(Kind::object, "an object", object), arena_)) {
      if (value.is_null()) continue;
      const auto index = fields.find(name);
      if (!index) throw Misfit("the message has no field " + excerpt(name));
      for (const size_t rival : message.fields[*index].rivals) {
        if (values[rival].is_null()) continue;
        throw Misfit(excerpt(name) + " is in one oneof with " +
                     excerpt(message.fields[rival].name));
      }
      values[*index] = value;
    }
  }

  static void spread_time(Shape shape, Value value, Values& values) {
    if (shape == Shape::duration && !value.is_numeric()) misfit("milliseconds", value);
    const Ticks nanos = to_ticks(value, nanos_scale);
    // A timestamp's nanoseconds count forward, while a duration's have its sign.
    const bool borrows = shape == Shape::timestamp && nanos % nanos_per_second < 0;
    const Ticks seconds = nanos / nanos_per_second - (borrows ? 1 : 0);
    if (seconds != static_cast<int64_t>(seconds)) misfit("a time that fits 64 bits", value);
    values[0] = Value::integer(static_cast<int64_t>(seconds));
    values[1] = Value::integer(static_cast<int64_t>(nanos - seconds * nanos_per_second));
  }

  void write_fields(const Message& message, const Values& values, size_t depth) {
    allowance_.spend(message.weight, depth);
    for (size_t index = 0; const Field& field : message.fields) {
      const Value value = values[index++];
      try {
        if (value.is(Kind::missing)) {
          if (field.required) misfit("a value", value);
        } else if (field.repeated) {
          is_map(field) ? write_map(field, value, depth) : write_list(field, value, depth);
        } else {
          write_item(field, value, field.has_presence, depth);
        }
      } catch (const Misfit& inner) {
        misfit_in(field.name, inner);
      }
    }
  }

  void write_map(const Field& field, Value object, size_t depth) {
    const Message& entry = *field.message;
    for (const JsonMember& member :
         json_members(require(Kind::object, "an object", object), arena_)) {
      write_sized(field, [&] {
        write_fields(entry, {key_of(entry.fields[0], member.name), member.value}, depth + 1);
      });
    }
  }

  void write_list(const Field& field, Value list, size_t depth) {
    const auto items = json_members(require(Kind::array, "a list", list), arena_);
    if (!field.packed) {
      for (const JsonMember& item : items) write_item(field, item.value, true, depth);
    } else if (!items.empty()) {
      write_sized(field, [&] {
        for (const JsonMember& item : items) put_bits(field, bits_of(field, item.value));
      });
    }
  }

  void write_item(const Field& field, Value value, bool even_if_default, size_t depth) {
    if (field.message != nullptr)
      return write_sized(field, [&] { write_message(*field.message, value, depth + 1); });
    if (field.wire_type == Wire::WIRETYPE_LENGTH_DELIMITED) {
      const auto bytes =
          field.type == Wire::TYPE_STRING ? to_text(value) : arena_.copy(to_bytes(value));
      if (bytes.empty() && !even_if_default) return;
      put_tag(field, field.wire_type);
      put_varint(out_, bytes.size());
      out_ += bytes;
    } else if (const uint64_t bits = bits_of(field, value); bits != 0 || even_if_default) {
      put_tag(field, field.wire_type);
      put_bits(field, bits);
    }
  }

  template <class WriteBody>
  void write_sized(const Field& field, WriteBody write_body) {
    put_tag(field, Wire::WIRETYPE_LENGTH_DELIMITED);
    const size_t start = out_.size();
    write_body();
    std::string size;
    put_varint(size, out_.size() - start);
    out_.insert(start, size);
  }

  void put_tag(const Field& field, Wire::WireType type) {
    put_varint(out_, Wire::MakeTag(static_cast<int>(field.number), type));
  }

  void put_bits(const Field& field, uint64_t bits) {
    if (field.wire_type == Wire::WIRETYPE_VARINT) return put_varint(out_, bits);
    if (field.wire_type == Wire::WIRETYPE_FIXED64) return put_fixed(out_, bits);
    put_fixed(out_, static_cast<uint32_t>(bits));
  }

  std::string& out_;
  Arena& arena_;
  Allowance allowance_;
};

}  // namespace

void write(const Message& message, Value value, std::string& out, Arena& arena) {
  Writer(out, arena).write_message(message, value, 0);
}

}  // namespace weir::schemas::protobuf
