#include <boost/container/small_vector.hpp>

#include "config/schemas/protobuf.hpp"
#include "config/schemas/values.hpp"
#include "config/schemas/wire.hpp"
#include "messages/json_writer.hpp"

namespace weir::schemas::protobuf {
namespace {

using Node = FieldTable::Node;

/// One value of a field, as it lies in the record.
struct Item {
  uint64_t bits = 0;
  std::string_view bytes;
};

Item take_item(WireReader& in, Wire::WireType type) {
  if (type == Wire::WIRETYPE_LENGTH_DELIMITED) return {.bytes = in.take(in.varint())};
  if (type == Wire::WIRETYPE_VARINT) return {in.varint()};
  return {type == Wire::WIRETYPE_FIXED64 ? in.fixed<uint64_t>() : in.fixed<uint32_t>()};
}

/// Calls visit(field, item) for each value of a known field.
template <class Visit>
void scan(const Message& message, std::string_view bytes, Visit visit) {
  WireReader in(bytes);
  while (!in.done()) {
    const auto tag = static_cast<uint32_t>(in.varint());
    const Wire::WireType type = Wire::GetTagWireType(tag);
    const Field* field = message.find(static_cast<uint32_t>(Wire::GetTagFieldNumber(tag)));
    if (field != nullptr && type == field->wire_type) {
      visit(*field, take_item(in, type));
    } else if (field != nullptr && field->repeated && type == Wire::WIRETYPE_LENGTH_DELIMITED) {
      for (WireReader packed(in.take(in.varint())); !packed.done();)
        visit(*field, take_item(packed, field->wire_type));
    } else if (!Wire::SkipField(&in.stream(), tag)) {
      throw FormatError("a field has a faulty tag, or ends early");
    }
  }
}

/// Checks a whole record, so that reading any part of it cannot fail.
class Checker {
 public:
  void enter(const Message& message, size_t depth) { allowance_.spend(message.weight, depth); }

  void check(const Field& field, const Item& item, size_t depth) {
    if (field.type == Wire::TYPE_STRING) from_text(item.bytes);
    if (field.repeated) allowance_.spend(Allowance::value_weight, depth);
    if (field.message != nullptr) check(*field.message, item.bytes, depth + 1);
  }

  void check(const Message& message, std::string_view bytes, size_t depth) {
    enter(message, depth);
    scan(message, bytes, [&](const Field& field, const Item& item) { check(field, item, depth); });
  }

 private:
  Allowance allowance_;
};

Value read_message(const Message& message, std::string_view bytes, Arena& arena);

Value read_item(const Field& field, const Item& item, Arena& arena) {
  const auto low = static_cast<uint32_t>(item.bits);
  switch (field.type) {
    case Wire::TYPE_STRING:
      return from_text(item.bytes);
    case Wire::TYPE_BYTES:
      return from_bytes(item.bytes, arena);
    case Wire::TYPE_BOOL:
      return Value::boolean(item.bits != 0);
    case Wire::TYPE_INT64:
    case Wire::TYPE_SFIXED64:
      return Value::integer(static_cast<int64_t>(item.bits));
    case Wire::TYPE_UINT64:
    case Wire::TYPE_FIXED64:
      return from_unsigned(item.bits, arena);
    case Wire::TYPE_SINT64:
      return Value::integer(from_zigzag(item.bits));
    case Wire::TYPE_UINT32:
    case Wire::TYPE_FIXED32:
      return Value::integer(low);
    case Wire::TYPE_SINT32:
      return Value::integer(from_zigzag(low));
    case Wire::TYPE_FLOAT:
      return from_real(std::bit_cast<float>(low));
    case Wire::TYPE_DOUBLE:
      return from_real(std::bit_cast<double>(item.bits));
    case Wire::TYPE_MESSAGE:
      return read_message(*field.message, item.bytes, arena);
    case Wire::TYPE_ENUM:
      if (const auto known = field.values->names.find(static_cast<int32_t>(low));
          known != field.values->names.end()) {
        return Value::plain_string(known->second);
      }
      [[fallthrough]];
    default:
      return Value::integer(static_cast<int32_t>(low));
  }
}

/// A message's items, by field. They may come in any order, and any number of times.
class Items {
 public:
  /// With a `checker`, this is a whole record that is yet to be checked.
  Items(const Message& message, std::string_view bytes, Arena& arena, Checker* checker = nullptr)
      : message_(message), arena_(arena), last_(message.fields.size(), none) {
    if (checker != nullptr) checker->enter(message, 0);
    scan(message, bytes, [&](const Field& field, const Item& item) {
      if (checker != nullptr) checker->check(field, item, 0);
      for (const size_t rival : field.rivals) last_[rival] = none;
      entries_.push_back({item, std::exchange(last_[index_of(field)], entries_.size())});
    });
  }

  bool has(const Field& field) const { return last_[index_of(field)] != none; }

  Value value(const Field& field) const {
    if (field.repeated) return is_map(field) ? map(field) : list(field);
    if (!has(field)) return field.fallback;
    if (field.message != nullptr) return read_message(*field.message, merged(field), arena_);
    return read_item(field, entries_[last_[index_of(field)]].item, arena_);
  }

  /// A message that comes several times is the merger of them all.
  std::string_view merged(const Field& field) const {
    const Entry& last = entries_[last_[index_of(field)]];
    if (last.previous == none) return last.item.bytes;
    std::string bytes;
    for (const Item& item : all(field)) bytes += item.bytes;
    return arena_.copy(bytes);
  }

 private:
  static constexpr size_t none = SIZE_MAX;

  struct Entry {
    Item item;
    size_t previous;  ///< Of the same field.
  };

  size_t index_of(const Field& field) const {
    return static_cast<size_t>(&field - message_.fields.data());
  }

  std::vector<Item> all(const Field& field) const {
    std::vector<Item> items;
    for (size_t at = last_[index_of(field)]; at != none; at = entries_[at].previous)
      items.push_back(entries_[at].item);
    std::ranges::reverse(items);
    return items;
  }

  Value list(const Field& field) const {
    Composer json;
    for (const Item& item : all(field)) json.add(read_item(field, item, arena_));
    return json.array(arena_);
  }

  Value map(const Field& field) const {
    Composer json;
    for (const Item& item : all(field)) {
      const Items entry(*field.message, item.bytes, arena_);
      const Value key = entry.value(field.message->fields[0]);
      std::string name;
      if (!key.is(Kind::string)) static_cast<void>(append_json(name, key));
      json.add(key.is(Kind::string) ? key.text() : name, entry.value(field.message->fields[1]));
    }
    return json.object(arena_);
  }

  const Message& message_;
  Arena& arena_;
  boost::container::small_vector<Entry, 32> entries_;
  boost::container::small_vector<size_t, 32> last_;
};

Value read_message(const Message& message, std::string_view bytes, Arena& arena) {
  const Items items(message, bytes, arena);
  const auto& fields = message.fields;
  if (message.shape == Shape::wrapper) return items.value(fields[0]);
  if (message.shape == Shape::timestamp || message.shape == Shape::duration) {
    return from_ticks(Ticks{items.value(fields[0]).as_integer()} * nanos_per_second +
                          items.value(fields[1]).as_integer(),
                      nanos_scale, arena);
  }
  if (message.shape == Shape::any_json) {
    // The first field stands for null.
    const auto set = std::find_if(fields.begin() + 1, fields.end(),
                                  [&](const Field& field) { return items.has(field); });
    return set == fields.end() ? Value::null() : items.value(*set);
  }
  Composer json;
  for (const Field& field : fields) {
    if (const Value value = items.value(field); !value.is(Kind::missing))
      json.add(field.name, value);
  }
  return json.object(arena);
}

/// A field that a job wants.
struct Binding {
  const Field* field = nullptr;
  const Node* node = nullptr;
  bool is_opened = false;  ///< It is a message, of which the job wants only these `parts`.
  std::vector<Binding> parts;
};

Binding bind_message(const Message* message, const Node& node) {
  Binding binding{.node = &node};
  binding.is_opened = message != nullptr && message->shape == Shape::object && !node.slot;
  if (!binding.is_opened) return binding;
  for (const Field& field : message->fields) {
    const Node* child = node.member(field.name);
    if (child == nullptr) continue;
    binding.parts.push_back(bind_message(field.repeated ? nullptr : field.message, *child));
    binding.parts.back().field = &field;
  }
  return binding;
}

void fill_parts(const Binding& binding, const Items& items, Value* slots, Arena& arena) {
  for (const Binding& part : binding.parts) {
    const Field& field = *part.field;
    if (!part.is_opened) {
      place(*part.node, items.value(field), slots, arena);
    } else if (items.has(field)) {
      fill_parts(part, Items(*field.message, items.merged(field), arena), slots, arena);
    }
  }
}

class Bound final : public BoundSchema {
 public:
  Bound(const Message& message, const FieldTable& table)
      : message_(message), root_(bind_message(&message, table.root())) {}

  Kind fill(std::string_view bytes, Value* slots, Arena& arena) override {
    if (root_.is_opened) {
      Checker checker;
      fill_parts(root_, Items(message_, bytes, arena, &checker), slots, arena);
      return Kind::object;
    }
    const Value value = read(message_, bytes, arena);
    place(*root_.node, value, slots, arena);
    return value.kind();
  }

 private:
  const Message& message_;
  Binding root_;
};

}  // namespace

std::unique_ptr<BoundSchema> bind(const Message& message, const FieldTable& table) {
  return std::make_unique<Bound>(message, table);
}

Value read(const Message& message, std::string_view bytes, Arena& arena) {
  Checker().check(message, bytes, 0);
  return read_message(message, bytes, arena);
}

}  // namespace weir::schemas::protobuf
