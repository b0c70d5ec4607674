#include <algorithm>

#include <fmt/format.h>
#include <boost/container/small_vector.hpp>
#include <boost/uuid/string_generator.hpp>

#include "config/schemas/avro.hpp"
#include "config/schemas/values.hpp"
#include "config/schemas/wire.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"

namespace weir::schemas::avro {
namespace {

/// Whether the type takes any value of this kind at all.
bool may_take(const Type& type, Value value) {
  switch (type.form) {
    case Form::null:
      return value.is_null();
    case Form::boolean:
      return value.is(Kind::boolean);
    case Form::int32:
    case Form::int64:
      return value.is_numeric() || (type.logic != Logic::none && value.is(Kind::string));
    case Form::float32:
    case Form::float64:
      return value.is_numeric() || value.is(Kind::string);
    case Form::bytes:
    case Form::fixed:
      return value.is(Kind::string) || (type.logic == Logic::decimal && value.is_numeric());
    case Form::string:
    case Form::enumeration:
      return value.is(Kind::string);
    case Form::array:
      return value.is(Kind::array);
    case Form::map:
    case Form::record:
      return value.is(Kind::object);
    case Form::choice:
      break;
  }
  return std::ranges::any_of(type.branches,
                             [&](const Type* branch) { return may_take(*branch, value); });
}

/// A default spells each byte as the character of that number.
std::string bytes_of_default(Value value) {
  const std::string_view text = to_text(value);
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto lead = static_cast<uint8_t>(text[at]);
    if (lead > 0xC3) misfit("characters up to U+00FF", value);
    bytes += static_cast<char>(lead < 0x80 ? lead : lead << 6U | (text[++at] & 0x3F));
  }
  return bytes;
}

std::string bytes_of_uuid(Value value) {
  try {
    const auto uuid = boost::uuids::string_generator()(std::string(to_text(value)));
    return {uuid.begin(), uuid.end()};
  } catch (const std::runtime_error&) {
    misfit("a UUID", value);
  }
}

class Writer {
 public:
  Writer(std::string& out, Arena& arena) : out_(out), arena_(arena) {}

  /// A field's default `is_raw`: it is spelled for the type beneath the logical one.
  void write(const Type& type, Value value, size_t depth, bool is_raw) {
    const Logic logic = is_raw ? Logic::none : type.logic;
    switch (type.form) {
      case Form::null:
        if (!value.is_null()) misfit("null", value);
        return;
      case Form::boolean:
        return out_.push_back(static_cast<char>(to_bool(value)));
      case Form::int32:
      case Form::int64:
        return put_zigzag(out_, integer_of(type, logic, value));
      case Form::float32:
        return put_fixed(out_, to_float(value));
      case Form::float64:
        return put_fixed(out_, to_double(value));
      case Form::string:
        return put_sized(to_text(value));
      case Form::bytes:
      case Form::fixed:
        return write_bytes(type, value, is_raw);
      case Form::enumeration:
        return write_symbol(type, value);
      case Form::array:
      case Form::map:
        return write_block(type, value, depth, is_raw);
      case Form::record:
        return write_record(type, value, depth, is_raw);
      case Form::choice:
        return write_choice(type, value, depth, is_raw);
    }
  }

 private:
  static int64_t integer_of(const Type& type, Logic logic, Value value) {
    if (logic == Logic::date) return to_days(value);
    if (type.form == Form::int32) return to_int32(value);
    if (logic != Logic::time) return to_int64(value);
    const Ticks ticks = to_ticks(value, type.scale);
    if (ticks != static_cast<int64_t>(ticks)) misfit("a time that fits 64 bits", value);
    return static_cast<int64_t>(ticks);
  }

  void put_sized(std::string_view bytes) {
    put_zigzag(out_, std::ssize(bytes));
    out_ += bytes;
  }

  void write_bytes(const Type& type, Value value, bool is_raw) {
    const std::string bytes = is_raw                      ? bytes_of_default(value)
                              : type.logic == Logic::uuid ? bytes_of_uuid(value)
                              : type.logic == Logic::decimal
                                  ? to_decimal(value, type.scale, type.precision, type.size)
                                  : to_bytes(value);
    allowance_.spend(bytes.size(), 0);
    if (type.form == Form::bytes) return put_sized(bytes);
    if (bytes.size() != type.size) misfit(fmt::format("{} bytes in base64", type.size), value);
    out_ += bytes;
  }

  void write_symbol(const Type& type, Value value) {
    const auto found = std::ranges::find(type.symbols, to_text(value));
    if (found == type.symbols.end()) misfit("one of the enum's symbols", value);
    put_zigzag(out_, found - type.symbols.begin());
  }

  void write_block(const Type& type, Value value, size_t depth, bool is_raw) {
    const bool is_map = type.form == Form::map;
    const auto members = json_members(
        is_map ? require(Kind::object, "an object", value) : require(Kind::array, "a list", value),
        arena_);
    allowance_.spend(members.size() * Allowance::value_weight, depth);
    if (!members.empty()) put_zigzag(out_, std::ssize(members));
    for (const auto& [name, item] : members) {
      if (is_map) put_sized(name);
      write(*type.item, item, depth + 1, is_raw);
    }
    put_zigzag(out_, 0);
  }

  void write_record(const Type& type, Value value, size_t depth, bool is_raw) {
    allowance_.spend(type.weight, depth);
    boost::container::small_vector<Value, 16> values(type.fields.size());
    FieldFinder fields(type.fields);
    for (const auto& [name, member] :
         json_members(require(Kind::object, "an object", value), arena_)) {
      if (const auto index = fields.find(name)) {
        values[*index] = member;
      } else if (!member.is_null()) {
        throw Misfit("the schema has no field " + excerpt(name));
      }
    }
    for (size_t index = 0; const Field& field : type.fields) {
      const Value given = values[index++];
      // A map writes null for a field that an event lacks.
      const bool is_absent =
          given.is(Kind::missing) || (given.is_null() && !may_take(*field.type, given));
      const bool by_default = is_absent && !field.fallback.is(Kind::missing);
      try {
        write(*field.type, by_default ? field.fallback : given, depth + 1, is_raw || by_default);
      } catch (const Misfit& inner) {
        misfit_in(field.name, inner);
      }
    }
  }

  void write_choice(const Type& type, Value value, size_t depth, bool is_raw) {
    constexpr size_t attempt_weight = 1 << 10;
    boost::container::small_vector<size_t, 8> candidates;
    for (size_t index = 0; index < type.branches.size(); ++index) {
      if (may_take(*type.branches[index], value)) candidates.push_back(index);
    }
    if (candidates.empty()) misfit("one of the union's types", value);
    // Any text is a string, but few are meant as base64; and a float would round an integer.
    std::ranges::sort(candidates, {}, [&](size_t index) {
      const Type& branch = *type.branches[index];
      const bool is_base64 = branch.form == Form::bytes && branch.logic == Logic::none;
      return std::pair(is_base64 ? Form::float64 : std::max(branch.form, Form::choice), index);
    });
    const size_t start = out_.size();
    for (const size_t index : candidates) {
      try {
        put_zigzag(out_, static_cast<int64_t>(index));
        return write(*type.branches[index], value, depth, is_raw);
      } catch (const Misfit&) {
        if (index == candidates.back()) throw;
        allowance_.spend(attempt_weight + (value.has_text() ? value.text().size() : 0), 0);
        out_.resize(start);
      }
    }
  }

  std::string& out_;
  Arena& arena_;
  Allowance allowance_;
};

}  // namespace

void write(const Type& type, Value value, std::string& out, Arena& arena) {
  Writer(out, arena).write(type, value, 0, false);
}

}  // namespace weir::schemas::avro
