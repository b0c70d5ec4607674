#include "actors/steps/field_reader.hpp"

#include "actors/steps/event_json.hpp"
#include "actors/steps/field_types.hpp"
#include "actors/steps/operator.hpp"
#include "messages/plain_text.hpp"

namespace weir {

namespace {

Value text_value(std::string_view utf8) {
  return is_plain_ascii(utf8) ? Value::plain_string(utf8) : Value::string(utf8);
}

/// Only these steps write whole events anew.
bool needs_typed_json(const Step& step) {
  if (const auto* sink = std::get_if<SinkSpec>(&step.spec))
    return sink->format != Format::raw || !sink->file.empty();
  const auto* map = std::get_if<MapSpec>(&step.spec);
  return map != nullptr ? map->keep : std::holds_alternative<OperatorSpec>(step.spec);
}

Format format_of(const JobPlan& plan, const Event& event) {
  if (is_null(event.value) || event.author == no_author) return Format::raw;
  const auto* source = std::get_if<SourceSpec>(&plan.steps[event.author].spec);
  return source == nullptr ? Format::json : source->format;
}

}  // namespace

FieldReader::FieldReader(const JobPlan& plan)
    : plan_(plan),
      json_(plan.fields),
      keys_(plan),
      tracks_types_(std::ranges::any_of(plan.steps, needs_typed_json)) {
  for (uint32_t index = 0; index < plan.steps.size(); ++index) {
    const auto* source = std::get_if<SourceSpec>(&plan.steps[index].spec);
    if (source != nullptr && source->schema) codecs_.try_emplace(index, *source->schema);
    if (source != nullptr && source->format == Format::csv)
      csv_.try_emplace(index, source->separator);
  }
}

bool holds_json(const JobPlan& plan, const Event& event) {
  return format_of(plan, event) == Format::json;
}

bool holds_csv(const JobPlan& plan, const Event& event) {
  return format_of(plan, event) == Format::csv;
}

bool holds_binary(const JobPlan& plan, const Event& event) {
  const Format format = format_of(plan, event);
  return format == Format::avro || format == Format::protobuf;
}

std::optional<Rejection> FieldReader::read(Event& event, Arena& arena) {
  Value* slots = arena.make_array<Value>(plan_.fields.size());
  event.fields = slots;
  if (const auto key = plan_.fields.key_slot()) {
    if (auto refusal = keys_.read(*event.record, slots[*key], arena)) return refusal;
  }
  const Format format = format_of(plan_, event);
  if (format == Format::raw) return std::nullopt;
  if (auto refusal = read_payload(format, event, slots, arena)) return refusal;

  if (const auto* source = std::get_if<SourceSpec>(&plan_.steps[event.author].spec)) {
    bool retyped = event.retyped;
    if (auto refusal =
            apply_declarations(source->fields, slots, arena, tracks_types_ ? &retyped : nullptr))
      return refusal;
    event.retyped = retyped;
  }
  if (const auto whole = plan_.fields.root().slot; whole && format == Format::csv)
    slots[*whole] = typed_object(plan_, event, arena);
  return std::nullopt;
}

std::optional<Rejection> FieldReader::read_payload(Format format, const Event& event, Value* slots,
                                                   Arena& arena) {
  if (format == Format::json) return read_json(event, slots, arena);
  if (format == Format::csv) return read_csv(event, slots, arena);
  return codecs_.at(event.author).fill(event.value, plan_.fields, slots, arena);
}

std::optional<Rejection> FieldReader::read_json(const Event& event, Value* slots, Arena& arena) {
  if (event.value.empty()) return Rejection{"empty-value", "the value is empty, which is not JSON"};
  Value root;
  if (auto refusal = json_.read(event.value, slots, root, arena)) return refusal;
  if (root.is(Kind::object)) return std::nullopt;
  return make_rejection(arena, "not-an-object", "an event is a JSON object, not this type: {}",
                        root.type_name());
}

std::optional<Rejection> FieldReader::read_csv(const Event& event, Value* slots, Arena& arena) {
  if (event.value.empty()) return Rejection{"empty-value", "the value is empty, which is no row"};
  if (!is_utf8(event.value)) return Rejection{"invalid-utf8", "the value is not UTF-8 text"};
  CsvParser& parser = csv_.at(event.author);
  const auto& columns = std::get<SourceSpec>(plan_.steps[event.author].spec).column_slots;
  if (const auto why = parser.split(without_bom(event.value), arena))
    return make_rejection(arena, "invalid-csv", "not a row of CSV: {}", *why);
  const auto& cells = parser.cells();
  if (cells.size() < columns.size()) {
    return make_rejection(arena, "missing-column", "the row has {} of the {} columns{}",
                          cells.size(), columns.size(),
                          cells.size() == 1 ? "; is the source's separator right?" : "");
  }
  for (size_t index = 0; index < columns.size(); ++index)
    slots[columns[index]] = is_null(cells[index]) ? Value::null() : text_value(cells[index]);
  return std::nullopt;
}

}  // namespace weir
