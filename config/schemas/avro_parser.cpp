#include <deque>
#include <map>
#include <set>

#include <fmt/format.h>

#include "config/schemas/avro.hpp"
#include "config/schemas/values.hpp"
#include "config/schemas/wire.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"

namespace weir::schemas::avro {
namespace {

constexpr std::pair<std::string_view, Form> primitives[] = {
    {"null", Form::null},   {"boolean", Form::boolean}, {"int", Form::int32},
    {"long", Form::int64},  {"float", Form::float32},   {"double", Form::float64},
    {"bytes", Form::bytes}, {"string", Form::string}};

struct TimeType {
  std::string_view name;
  Form form;
  int scale;
};

constexpr TimeType time_types[] = {
    {"time-millis", Form::int32, 0},      {"time-micros", Form::int64, 3},
    {"timestamp-millis", Form::int64, 0}, {"local-timestamp-millis", Form::int64, 0},
    {"timestamp-micros", Form::int64, 3}, {"local-timestamp-micros", Form::int64, 3},
    {"timestamp-nanos", Form::int64, 6},  {"local-timestamp-nanos", Form::int64, 6}};

/// A JSON object of a schema.
class Attributes : public JsonObject {
 public:
  Attributes(Value object, Arena& arena) : JsonObject(object, arena), arena_(arena) {
    if (!object.is(Kind::object))
      throw SchemaError(fmt::format("expected an object, not this type: {}", object.type_name()));
  }

  std::string text(std::string_view name) const {
    return std::string(required(name, Kind::string).text());
  }
  std::vector<JsonMember> list(std::string_view name) const {
    return json_members(required(name, Kind::array), arena_);
  }
  /// -1 unless it is a whole number.
  int64_t count(std::string_view name) const {
    const Value value = (*this)[name];
    return value.has_text() ? exact_integer(value.text()).value_or(-1) : -1;
  }

  Value required(std::string_view name, std::optional<Kind> kind = {}) const {
    const Value value = (*this)[name];
    if (!value.is_null() && value.is(kind.value_or(value.kind()))) return value;
    const Value owner = (*this)["name"];
    throw SchemaError(fmt::format("\"{}\" is missing or of the wrong type{}", name,
                                  owner.is(Kind::string) ? " in " + excerpt(owner.text()) : ""));
  }

 private:
  Arena& arena_;
};

/// Avro says to ignore a logical type that is unknown or faulty.
void read_logic(Type& type, const Attributes& attributes) {
  constexpr size_t uuid_bytes = 16;
  const std::string_view name = attributes.string("logicalType").value_or("");
  if (name == "date" && type.form == Form::int32) type.logic = Logic::date;
  if (name == "uuid" && type.size == uuid_bytes) type.logic = Logic::uuid;
  for (const TimeType& time : time_types) {
    if (name != time.name || type.form != time.form) continue;
    type.logic = Logic::time;
    type.scale = time.scale;
  }
  if (name != "decimal" || (type.form != Form::bytes && type.form != Form::fixed)) return;
  const int64_t precision = std::min<int64_t>(attributes.count("precision"), max_decimal_digits);
  const int64_t scale = attributes["scale"].is_null() ? 0 : attributes.count("scale");
  if (precision < 1 || scale < 0 || scale > precision) return;
  type.logic = Logic::decimal;
  type.precision = static_cast<int>(precision);
  type.scale = static_cast<int>(scale);
}

class AvroSchema final : public Schema {
 public:
  explicit AvroSchema(std::span<const std::string> texts) {
    for (const std::string& text : texts) {
      Value json;
      if (const auto why = parse_json(arena_.copy(text), json, arena_))
        throw SchemaError(std::string(why->message));
      static_cast<void>(append_json(normal_form_, json));
      root_ = &parse(json, "");
    }
  }

  std::unique_ptr<BoundSchema> bind(const FieldTable& table) const override {
    return avro::bind(*root_, table);
  }
  Value read(std::string_view bytes, Arena& arena) const override {
    return avro::read(*root_, bytes, arena);
  }
  void write(Value value, std::string& out, Arena& arena) const override {
    avro::write(*root_, value, out, arena);
  }
  const std::string& normal_form() const override { return normal_form_; }

 private:
  const Type& parse(Value json, const std::string& space) {
    if (json.is(Kind::array)) return parse_union(json, space);
    if (json.is(Kind::string)) {
      const Type* primitive = make_primitive(json.text());
      return primitive != nullptr ? *primitive : find(std::string(json.text()), space);
    }
    const Attributes attributes(json, arena_);
    const Value kind = attributes.required("type");
    const std::string_view word = kind.is(Kind::string) ? kind.text() : "";
    if (word == "record" || word == "error") return parse_record(attributes, space);
    if (word == "enum") return parse_enum(attributes, space);
    if (word == "fixed") return parse_fixed(attributes, space);
    if (word == "array" || word == "map") {
      const Type& item = parse(attributes.required(word == "map" ? "values" : "items"), space);
      return types_.emplace_back(
          Type{.form = word == "map" ? Form::map : Form::array, .item = &item});
    }
    Type* primitive = make_primitive(word);
    if (primitive == nullptr) return parse(kind, space);
    read_logic(*primitive, attributes);
    return *primitive;
  }

  Type* make_primitive(std::string_view word) {
    for (const auto& [name, form] : primitives) {
      if (name == word) return &types_.emplace_back(Type{form});
    }
    return nullptr;
  }

  const Type& find(const std::string& name, const std::string& space) const {
    const bool is_full = name.find('.') != std::string::npos;
    auto found = named_.find(is_full ? name : space + '.' + name);
    if (found == named_.end()) found = named_.find('.' + name);
    if (found == named_.end()) throw SchemaError("the type " + excerpt(name) + " is not defined");
    return *found->second;
  }

  /// Leaves `space` as that of the types within. A name with no namespace begins with a dot.
  Type& define(Form form, const Attributes& attributes, std::string& space) {
    std::string name = attributes.text("name");
    if (attributes["namespace"].is(Kind::string)) space = attributes.text("namespace");
    if (name.find('.') == std::string::npos) name = space + '.' + name;
    space = name.substr(0, name.rfind('.'));
    Type& type = types_.emplace_back(Type{form});
    named_[name] = &type;
    return type;
  }

  const Type& parse_union(Value json, const std::string& space) {
    Type& type = types_.emplace_back(Type{Form::choice});
    for (const JsonMember& branch : json_members(json, arena_)) {
      type.branches.push_back(&parse(branch.value, space));
      if (type.branches.back()->form == Form::choice) throw SchemaError("a union holds a union");
    }
    return type;
  }

  const Type& parse_record(const Attributes& attributes, std::string space) {
    Type& type = define(Form::record, attributes, space);
    std::set<std::string> names;
    for (const JsonMember& entry : attributes.list("fields")) {
      const Attributes field(entry.value, arena_);
      const std::string name = field.text("name");
      if (!names.insert(name).second) throw SchemaError("two fields are named " + excerpt(name));
      type.fields.push_back({name, &parse(field.required("type"), space), field["default"]});
      type.weight += name.size() + Allowance::value_weight;
    }
    return type;
  }

  const Type& parse_enum(const Attributes& attributes, std::string space) {
    Type& type = define(Form::enumeration, attributes, space);
    for (const JsonMember& symbol : attributes.list("symbols")) {
      if (!symbol.value.is(Kind::string)) throw SchemaError("an enum's symbol is not a string");
      type.symbols.emplace_back(symbol.value.text());
    }
    return type;
  }

  const Type& parse_fixed(const Attributes& attributes, std::string space) {
    Type& type = define(Form::fixed, attributes, space);
    const int64_t size = attributes.count("size");
    if (size < 0 || std::cmp_greater(size, max_line_bytes))
      throw SchemaError("a fixed needs a \"size\" of at most 16 MiB");
    type.size = static_cast<size_t>(size);
    read_logic(type, attributes);
    return type;
  }

  Arena arena_;
  std::deque<Type> types_;
  std::map<std::string, const Type*> named_;
  const Type* root_ = nullptr;
  std::string normal_form_;
};

}  // namespace
}  // namespace weir::schemas::avro

namespace weir {

std::shared_ptr<const Schema> parse_avro(std::span<const std::string> texts) {
  return std::make_shared<schemas::avro::AvroSchema>(texts);
}

}  // namespace weir
