#include "actors/steps/field_reader.hpp"

#include "actors/steps/field_types.hpp"
#include "actors/steps/operator.hpp"

namespace weir {

namespace {

bool same_json(Value before, Value after) {
  if (before.is(Kind::number) && after.is(Kind::integer))
    return before.text() == fmt::format_int(after.as_integer()).c_str();
  return before.kind() == after.kind() &&
         (!after.has_text() || same_text(before.text(), after.text()));
}

/// Only these steps write whole events anew.
bool needs_typed_json(const Step& step) {
  const auto* map = std::get_if<MapSpec>(&step.spec);
  return map != nullptr ? map->keep : std::holds_alternative<OperatorSpec>(step.spec);
}

}  // namespace

FieldReader::FieldReader(const JobPlan& plan)
    : plan_(plan),
      json_(plan.fields),
      tracks_types_(std::ranges::any_of(plan.steps, needs_typed_json)) {}

bool holds_json(const JobPlan& plan, const Event& event) {
  if (is_null(event.value) || event.author == no_author) return false;
  const auto* source = std::get_if<SourceSpec>(&plan.steps[event.author].spec);
  return source == nullptr || source->format == Format::json;
}

std::optional<Rejection> FieldReader::read(Event& event, Arena& arena) {
  Value* slots = arena.make_array<Value>(plan_.fields.size());
  event.fields = slots;
  if (!holds_json(plan_, event)) return std::nullopt;
  if (event.value.empty()) return Rejection{"empty-value", "the value is empty, which is not JSON"};

  Value root;
  if (auto refusal = json_.read(event.value, slots, root, arena)) return refusal;
  if (!root.is(Kind::object)) {
    return make_rejection(arena, "not-an-object", "an event is a JSON object, not this type: {}",
                          root.type_name());
  }
  if (const auto* source = std::get_if<SourceSpec>(&plan_.steps[event.author].spec)) {
    for (const DeclaredField& field : source->fields) {
      const Value before = slots[field.slot];
      if (auto refusal = apply_declaration(field, slots[field.slot], arena)) return refusal;
      if (tracks_types_ && !same_json(before, slots[field.slot])) event.retyped = true;
    }
  }
  return std::nullopt;
}

}  // namespace weir
