#include "config/declared_fields.hpp"

#include "config/plan_hash.hpp"
#include "config/text.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

using Shape = Tree::Shape;

/// `fields.user.id = int` makes `user` a section, as `fields.user.type = int` does.
bool groups_fields(const Option& option) {
  const auto is_setting = [](const Option& entry) {
    if (entry.has_shape(Shape::section)) return false;
    if (nearest(entry.name(), {"type"})) return true;
    const auto is_value = [&](const std::string& type) { return entry.is(type); };
    return nearest(entry.name(), {"required", "values", "unit"}) &&
           std::ranges::none_of(field_type_names(), is_value);
  };
  return option.has_shape(Shape::section) && !option.tree().children.empty() &&
         std::ranges::none_of(option.entries(), is_setting);
}

Names read_enum_values(const Option& option) {
  Names values;
  std::set<std::string> seen;
  for (const Option& item : option.items()) {
    const auto value = item.text();
    if (!value) continue;
    if (!seen.insert(lower_case(*value)).second) {
      item.fail(excerpt(*value) + " is listed twice; an enum ignores letter case");
    }
    values.push_back(*value);
  }
  return values;
}

std::optional<FieldType> read_type(const Option& option) {
  const auto index = option.one_of(field_type_names());
  return index ? std::optional(static_cast<FieldType>(*index)) : std::nullopt;
}

DeclaredField read_declaration(const Option& option) {
  DeclaredField field;
  if (!option.has_shape(Shape::section)) {
    field.type = read_type(option).value_or(field.type);
    if (field.type == FieldType::enumeration) option.fail(R"(an enum needs "type" and "values")");
    return field;
  }
  Section settings(option);
  const auto type = read_type(settings.required("type"));
  field.type = type.value_or(field.type);
  field.required = settings["required"].boolean().value_or(false);

  const Option values = settings["values"];
  if (type == FieldType::enumeration) settings.required("values");
  if (values && type && type != FieldType::enumeration) values.fail("goes only with type enum");
  field.values = read_enum_values(values);

  const Option unit = settings["unit"];
  if (unit && type && type != FieldType::time) unit.fail("goes only with type time");
  field.nanos_per_unit =
      unit.choice<int64_t>({{"s", 1'000'000'000}, {"ms", 1'000'000}, {"us", 1000}, {"ns", 1}})
          .value_or(field.nanos_per_unit);
  settings.finish();
  return field;
}

void read_group(const Option& group, const std::string& prefix, StepReader& step,
                std::vector<DeclaredField>& fields) {
  for (const Option& entry : group.entries()) {
    const std::string name = prefix + entry.name();
    if (groups_fields(entry)) {
      read_group(entry, name + ".", step, fields);
      continue;
    }
    DeclaredField field = read_declaration(entry);
    try {
      const FieldPath path = parse_field_path(name);
      const auto* only = path.size() == 1 ? std::get_if<std::string>(path.data()) : nullptr;
      field.name = only != nullptr ? *only : normal_form(path);
      field.slot = step.job.fields.slot(path);
      if (!step.lineage.fields.emplace(path, Lineage::Origins{type_hash(field)}).second) {
        entry.fail("the field " + excerpt(field.name) + " is declared twice");
      }
      fields.push_back(std::move(field));
    } catch (const ExpressionError& error) {
      entry.fail(std::string(error.what()) + R"(; write event["a b"] for a name like that)");
    }
  }
}

}  // namespace

const Names& field_type_names() {
  static const Names names{"string", "int", "float", "bool", "uuid", "enum", "time"};
  return names;
}

std::vector<DeclaredField> read_declared_fields(const Option& fields, StepReader& step) {
  std::vector<DeclaredField> declared;
  read_group(fields, "", step, declared);
  return declared;
}

}  // namespace weir::config
