#include "actors/steps/field_reader.hpp"

#include "actors/steps/field_types.hpp"
#include "actors/steps/operator.hpp"

namespace weir {

bool holds_json(const JobPlan& plan, const Event& event) {
  const auto* source = std::get_if<SourceSpec>(&plan.steps[event.author].spec);
  return !is_null(event.value) && (source == nullptr || source->format == Format::json);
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
      if (auto refusal = apply_declaration(field, slots[field.slot], arena)) return refusal;
    }
  }
  return std::nullopt;
}

}  // namespace weir
