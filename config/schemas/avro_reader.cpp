#include <utility>

#include <boost/uuid/uuid_io.hpp>

#include "config/schemas/avro.hpp"
#include "config/schemas/values.hpp"
#include "config/schemas/wire.hpp"

namespace weir::schemas::avro {
namespace {

using Node = FieldTable::Node;

/// What a job wants of one value.
struct Binding {
  const Type* type = nullptr;
  const Node* node = nullptr;  ///< Null if it wants nothing.
  /// For each field of a record or branch of a union, if it wants only what lies within.
  std::vector<Binding> parts;
};

Binding bind_type(const Type& type, const Node* node) {
  Binding binding{&type, node};
  if (node == nullptr || node->slot) return binding;
  for (const Field& field : type.fields)
    binding.parts.push_back(bind_type(*field.type, node->member(field.name)));
  for (const Type* branch : type.branches) binding.parts.push_back(bind_type(*branch, node));
  return binding;
}

/// Unless a value is `Wanted`, it is only checked.
class Reader {
 public:
  Reader(std::string_view bytes, Arena& arena) : in_(bytes), arena_(arena) {}

  Kind fill(const Binding& binding, Value* slots, size_t depth) {
    const Type& type = *binding.type;
    if (binding.parts.empty()) return fill_whole(binding, slots, depth);
    if (type.form == Form::choice) return fill(choose(binding.parts), slots, depth);
    allowance_.spend(type.weight, depth);
    for (const Binding& part : binding.parts)
      part.parts.empty() ? fill_whole(part, slots, depth + 1) : fill(part, slots, depth + 1);
    return Kind::object;
  }

  template <bool Wanted>
  Value read(const Type& type, size_t depth) {
    switch (type.form) {
      case Form::null:
        return Value::null();
      case Form::boolean:
        return read_boolean();
      case Form::int32:
      case Form::int64:
        return read_integer<Wanted>(type);
      case Form::float32:
        return read_real<Wanted, float>();
      case Form::float64:
        return read_real<Wanted, double>();
      case Form::string:
        return from_text(take_sized());
      case Form::bytes:
      case Form::fixed:
        return read_bytes<Wanted>(type);
      case Form::enumeration: {
        const std::string& symbol = choose(type.symbols);
        allowance_.spend(symbol.size(), 0);
        return Wanted ? from_text(symbol) : Value{};
      }
      case Form::array:
      case Form::map:
        return read_blocks<Wanted>(type, depth);
      case Form::record:
        return read_record<Wanted>(type, depth);
      case Form::choice:
        return read<Wanted>(*choose(type.branches), depth);
    }
    return {};
  }

  /// Bytes that are left over show that another schema wrote them.
  void finish() const {
    if (!in_.done()) throw FormatError("bytes follow the end of the value");
  }

 private:
  Kind fill_whole(const Binding& binding, Value* slots, size_t depth) {
    if (binding.node == nullptr) return read<false>(*binding.type, depth).kind();
    const Value value = read<true>(*binding.type, depth);
    place(*binding.node, value, slots, arena_);
    return value.kind();
  }

  std::string_view take_sized() { return in_.take(static_cast<uint64_t>(in_.zigzag())); }

  template <class T>
  const T& choose(const std::vector<T>& options) {
    const auto index = static_cast<uint64_t>(in_.zigzag());
    if (index >= options.size()) throw FormatError("a union or an enum has no such index");
    return options[index];
  }

  Value read_boolean() {
    const auto byte = in_.fixed<uint8_t>();
    if (byte > 1) throw FormatError("a boolean is neither 0 nor 1");
    return Value::boolean(byte == 1);
  }

  template <bool Wanted>
  Value read_integer(const Type& type) {
    const int64_t number = in_.zigzag();
    if (type.form == Form::int32 && !std::in_range<int32_t>(number))
      throw FormatError("an int has more than 32 bits");
    if (Wanted && type.logic == Logic::date) return from_days(number, arena_);
    return Wanted && type.scale > 0 ? from_ticks(number, type.scale, arena_)
                                    : Value::integer(number);
  }

  template <bool Wanted, class Real>
  Value read_real() {
    const auto real = in_.fixed<Real>();
    return Wanted ? from_real(real) : Value{};
  }

  template <bool Wanted>
  [[gnu::noinline]] Value read_bytes(const Type& type) {
    const std::string_view bytes = type.form == Form::fixed ? in_.take(type.size) : take_sized();
    if (type.logic == Logic::decimal && bytes.size() > max_decimal_bytes)
      throw FormatError("a decimal has more than 128 bytes");
    allowance_.spend(static_cast<size_t>(type.scale), 0);
    if (!Wanted) return {};
    if (type.logic == Logic::uuid)
      return Value::plain_string(arena_.copy(to_string(load<boost::uuids::uuid>(bytes.data()))));
    return type.logic == Logic::decimal ? from_decimal(bytes, type.scale, arena_)
                                        : from_bytes(bytes, arena_);
  }

  template <bool Wanted>
  [[gnu::noinline]] Value read_blocks(const Type& type, size_t depth) {
    const bool is_map = type.form == Form::map;
    Composer json;
    allowance_.spend(0, depth);
    while (const int64_t count = in_.zigzag()) {
      if (count < 0) in_.zigzag();  // The block's size in bytes.
      const uint64_t items = count < 0 ? -static_cast<uint64_t>(count) : count;
      allowance_.spend(std::min<uint64_t>(items, UINT32_MAX) * Allowance::value_weight, depth);
      for (uint64_t item = 0; item < items; ++item) {
        const std::string_view name = is_map ? from_text(take_sized()).text() : "";
        const Value value = read<Wanted>(*type.item, depth + 1);
        if (Wanted) is_map ? json.add(name, value) : json.add(value);
      }
    }
    return !Wanted ? Value{} : is_map ? json.object(arena_) : json.array(arena_);
  }

  template <bool Wanted>
  [[gnu::noinline]] Value read_record(const Type& type, size_t depth) {
    Composer json;
    allowance_.spend(type.weight, depth);
    for (const Field& field : type.fields) {
      const Value value = read<Wanted>(*field.type, depth + 1);
      if (Wanted) json.add(field.name, value);
    }
    return Wanted ? json.object(arena_) : Value{};
  }

  WireReader in_;
  Arena& arena_;
  Allowance allowance_;
};

class Bound final : public BoundSchema {
 public:
  Bound(const Type& type, const FieldTable& table) : root_(bind_type(type, &table.root())) {}

  Kind fill(std::string_view bytes, Value* slots, Arena& arena) override {
    Reader reader(bytes, arena);
    const Kind kind = reader.fill(root_, slots, 0);
    reader.finish();
    return kind;
  }

 private:
  Binding root_;
};

}  // namespace

std::unique_ptr<BoundSchema> bind(const Type& type, const FieldTable& table) {
  return std::make_unique<Bound>(type, table);
}

Value read(const Type& type, std::string_view bytes, Arena& arena) {
  Reader reader(bytes, arena);
  const Value value = reader.read<true>(type, 0);
  reader.finish();
  return value;
}

}  // namespace weir::schemas::avro
