#include <deque>
#include <map>

#include <fmt/format.h>

#include "config/diagnostics.hpp"
#include "config/schemas/protobuf.hpp"
#include "config/schemas/protobuf_files.hpp"
#include "config/schemas/values.hpp"
#include "config/schemas/wire.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"

namespace weir::schemas::protobuf {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;

Shape shape_of(const Descriptor& type) {
  const std::string& file = type.file()->name();
  if (type.map_key() != nullptr && type.map_value() != nullptr) return Shape::map_entry;
  if (file == "google/protobuf/timestamp.proto") return Shape::timestamp;
  if (file == "google/protobuf/duration.proto") return Shape::duration;
  if (file == "google/protobuf/wrappers.proto") return Shape::wrapper;
  if (file != "google/protobuf/struct.proto") return Shape::object;
  return type.name() == "Value" ? Shape::any_json : Shape::wrapper;
}

Value default_of(const FieldDescriptor& field, Arena& arena) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return Value::integer(field.default_value_int32());
    case FieldDescriptor::CPPTYPE_INT64:
      return Value::integer(field.default_value_int64());
    case FieldDescriptor::CPPTYPE_UINT32:
      return Value::integer(field.default_value_uint32());
    case FieldDescriptor::CPPTYPE_UINT64:
      return from_unsigned(field.default_value_uint64(), arena);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return from_real(field.default_value_double());
    case FieldDescriptor::CPPTYPE_FLOAT:
      return from_real(field.default_value_float());
    case FieldDescriptor::CPPTYPE_BOOL:
      return Value::boolean(field.default_value_bool());
    case FieldDescriptor::CPPTYPE_ENUM:
      return Value::plain_string(arena.copy(field.default_value_enum()->name()));
    case FieldDescriptor::CPPTYPE_STRING: {
      const std::string_view text = arena.copy(field.default_value_string());
      if (field.type() == FieldDescriptor::TYPE_BYTES) return from_bytes(text, arena);
      if (!is_utf8(text)) throw SchemaError(field.full_name() + ": its default is not UTF-8 text");
      return from_text(text);
    }
    default:
      return {};
  }
}

class ProtobufSchema final : public Schema {
 public:
  ProtobufSchema(const std::string& text, const ProtobufOptions& options)
      : indexed_(options.indexed) {
    const Files files(text, options);
    Names names;
    for (int index = 0; index < files.main().message_type_count(); ++index)
      list(*files.main().message_type(index), file_, {}, names);
    choose(options.message, names);
    while (!undescribed_.empty()) {
      describe(*undescribed_.front());
      undescribed_.pop_front();
    }
    normal_form_ = files.normal_form() + indexes_;
  }

  std::unique_ptr<BoundSchema> bind(const FieldTable& table) const override {
    return std::make_unique<Bound>(*this, table);
  }
  Value read(std::string_view bytes, Arena& arena) const override {
    const Message& message = take_message(bytes);
    return protobuf::read(message, bytes, arena);
  }
  void write(Value value, std::string& out, Arena& arena) const override {
    if (indexed_) out += indexes_;
    protobuf::write(*chosen_, value, out, arena);
  }
  const std::string& normal_form() const override { return normal_form_; }

 private:
  struct Named {
    const Descriptor* type;
    std::vector<int64_t> path;
  };
  using Names = std::vector<Named>;

  /// Each record may be of another of the file's messages.
  class Bound final : public BoundSchema {
   public:
    Bound(const ProtobufSchema& schema, const FieldTable& table) : schema_(schema), table_(table) {}

    Kind fill(std::string_view bytes, Value* slots, Arena& arena) override {
      const Message& message = schema_.take_message(bytes);
      auto& bound = messages_[&message];
      if (!bound) bound = protobuf::bind(message, table_);
      return bound->fill(bytes, slots, arena);
    }

   private:
    const ProtobufSchema& schema_;
    const FieldTable& table_;
    std::map<const Message*, std::unique_ptr<BoundSchema>> messages_;
  };

  /// The indexes are a count and then a path through nested messages. No path means the first.
  const Message& take_message(std::string_view& bytes) const {
    if (!indexed_) return *chosen_;
    if (bytes.starts_with('\0')) {
      bytes.remove_prefix(1);
      return *file_.nested.front();
    }
    WireReader in(bytes);
    const Message* message = &file_;
    auto count = static_cast<uint64_t>(in.zigzag());
    do {
      const auto index = static_cast<uint64_t>(in.zigzag());
      if (index >= message->nested.size()) throw FormatError("the schema has no such message");
      message = message->nested[index];
    } while (--count > 0);
    bytes = in.rest();
    return *message;
  }

  /// The entry types of maps are not in a schema's text, and so take no index.
  void list(const Descriptor& type, Message& parent, std::vector<int64_t> path, Names& names) {
    if (shape_of(type) == Shape::map_entry) return;
    path.push_back(std::ssize(parent.nested));
    Message& message = message_of(type);
    parent.nested.push_back(&message);
    names.push_back({&type, path});
    for (int index = 0; index < type.nested_type_count(); ++index)
      list(*type.nested_type(index), message, path, names);
  }

  void choose(const std::string& wanted, const Names& names) {
    if (names.empty()) throw SchemaError("it defines no message");
    const auto found = std::ranges::find_if(names, [&](const Named& named) {
      const std::string& name = named.type->full_name();
      return wanted.empty() || name == wanted ||
             name == named.type->file()->package() + '.' + wanted;
    });
    if (found == names.end()) {
      config::Names known;
      for (const Named& named : names) known.push_back(named.type->full_name());
      throw SchemaError("it has no message " + excerpt(wanted) + config::suggestion(wanted, known));
    }
    chosen_ = &message_of(*found->type);
    if (found == names.begin()) return indexes_.push_back('\0');
    put_zigzag(indexes_, std::ssize(found->path));
    for (const int64_t index : found->path) put_zigzag(indexes_, index);
  }

  Message& message_of(const Descriptor& type) {
    const auto [entry, is_new] = messages_.try_emplace(type.full_name());
    if (is_new) undescribed_.push_back(&type);
    return entry->second;
  }

  const Enum& enum_of(const EnumDescriptor& type) {
    const auto [entry, is_new] = enums_.try_emplace(type.full_name());
    for (int index = 0; is_new && index < type.value_count(); ++index) {
      const auto& value = *type.value(index);
      entry->second.names.emplace(value.number(), value.name());
      entry->second.numbers.emplace(value.name(), value.number());
    }
    return entry->second;
  }

  void describe(const Descriptor& type) {
    Message& message = message_of(type);
    message.shape = shape_of(type);
    std::vector<const FieldDescriptor*> fields;
    fields.reserve(static_cast<size_t>(type.field_count()));
    for (int index = 0; index < type.field_count(); ++index) fields.push_back(type.field(index));
    std::ranges::sort(fields, {}, &FieldDescriptor::number);
    for (const FieldDescriptor* source : fields) {
      Field& field = message.fields.emplace_back(describe(*source, message.shape));
      const auto* oneof = source->real_containing_oneof();
      for (size_t other = 0; oneof != nullptr && other < fields.size(); ++other) {
        if (fields[other] != source && fields[other]->containing_oneof() == oneof)
          field.rivals.push_back(other);
      }
      message.weight += field.name.size() + Allowance::value_weight +
                        (field.fallback.has_text() ? field.fallback.text().size() : 0);
    }
  }

  Field describe(const FieldDescriptor& source, Shape shape) {
    if (source.type() == FieldDescriptor::TYPE_GROUP)
      throw SchemaError(source.full_name() + " is a group, which weir does not read");
    const auto type = static_cast<Wire::FieldType>(source.type());
    const bool in_entry = shape == Shape::map_entry;
    Field field{.name = source.name(),
                .number = static_cast<uint32_t>(source.number()),
                .type = type,
                .wire_type = Wire::WireTypeForFieldType(type),
                .repeated = source.is_repeated(),
                .packed = source.is_packed(),
                .required = source.is_required(),
                .has_presence = source.has_presence() || in_entry};
    if (const auto* message = source.message_type()) field.message = &message_of(*defined(message));
    if (const auto* values = source.enum_type()) field.values = &enum_of(*defined(values));
    if (!field.repeated && (!source.has_presence() || source.has_default_value() || in_entry))
      field.fallback = default_of(source, arena_);
    return field;
  }

  template <class Type>
  static const Type* defined(const Type* type) {
    if (!type->is_placeholder()) return type;
    throw SchemaError(fmt::format("the type {} is not defined; is an imported file missing?",
                                  excerpt(type->full_name())));
  }

  bool indexed_;
  Arena arena_;
  std::map<std::string, Message> messages_;
  std::map<std::string, Enum> enums_;
  std::deque<const Descriptor*> undescribed_;
  Message file_;  ///< Has the file's top-level messages as its nested ones.
  const Message* chosen_ = nullptr;
  std::string indexes_;  ///< Of the chosen message.
  std::string normal_form_;
};

}  // namespace
}  // namespace weir::schemas::protobuf

namespace weir {

std::shared_ptr<const Schema> parse_protobuf(const std::string& text,
                                             const ProtobufOptions& options) {
  return std::make_shared<schemas::protobuf::ProtobufSchema>(text, options);
}

}  // namespace weir
