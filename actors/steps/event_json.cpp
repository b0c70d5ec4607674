#include "actors/steps/event_json.hpp"

#include <boost/range/adaptor/transformed.hpp>
#include <boost/range/irange.hpp>

#include "actors/steps/field_reader.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

void append_members(TextBuffer& out, const auto& members, bool is_object) {
  out += is_object ? '{' : '[';
  for (bool is_first = true; const JsonMember& member : members) {
    if (!std::exchange(is_first, false)) out += ',';
    if (is_object) {
      append_json_string(out, member.name);
      out += ':';
    }
    static_cast<void>(append_json(out, member.value));  // What was read as JSON can be written.
  }
  out += is_object ? '}' : ']';
}

/// Slots hold the typed values, so each member that has one takes its value from there.
std::vector<JsonMember> retype(Value container, const FieldTable::Node& node, const Value* slots,
                               Arena& arena) {
  auto members = json_members(container, arena);
  for (size_t index = 0; index < members.size(); ++index) {
    auto& [name, value] = members[index];
    const auto* child = container.is(Kind::object) ? node.member(name) : node.element(index);
    if (child == nullptr) continue;
    if (!value.is(Kind::object) && !value.is(Kind::array)) {
      if (child->slot) value = slots[*child->slot];
    } else if (!child->children.empty()) {
      TextBuffer json;
      append_members(json, retype(value, *child, slots, arena), value.is(Kind::object));
      value = value.with_text(arena.copy(json.view()));
    }
  }
  return members;
}

/// The members of a CSV row. They are made as they are read, which spares each row an allocation.
auto columns_of(const JobPlan& plan, const Event& event) {
  const auto& source = std::get<SourceSpec>(plan.steps[event.author].spec);
  return boost::irange(source.columns.size()) |
         boost::adaptors::transformed([&source, &event](size_t index) {
           return JsonMember{source.columns[index], event.fields[source.column_slots[index]]};
         });
}

/// Before any declared type is applied. Null for CSV, raw bytes and a tombstone.
Value plain_object(const JobPlan& plan, const Event& event, Arena& arena) {
  if (holds_json(plan, event)) return Value::object(without_bom(event.value));
  Value object;
  if (holds_binary(plan, event)) {
    // The same bytes have filled the event's slots, so they cannot be refused.
    SchemaCodec(*std::get<SourceSpec>(plan.steps[event.author].spec).schema)
        .read(event.value, object, arena);
  }
  return object;
}

}  // namespace

std::vector<JsonMember> typed_members(const JobPlan& plan, const Event& event, Arena& arena) {
  if (holds_csv(plan, event))
    return boost::copy_range<std::vector<JsonMember>>(columns_of(plan, event));
  const Value object = plain_object(plan, event, arena);
  if (object.is_null()) return {};
  return event.retyped ? retype(object, plan.fields.root(), event.fields, arena)
                       : json_members(object, arena);
}

Value typed_object(const JobPlan& plan, const Event& event, Arena& arena) {
  if (!event.retyped && !holds_csv(plan, event)) return plain_object(plan, event, arena);
  TextBuffer json;
  append_members(json, typed_members(plan, event, arena), true);
  return Value::object(arena.copy(json.view()));
}

bool append_event_json(TextBuffer& out, const JobPlan& plan, const Event& event, Arena& arena) {
  if (is_null(event.value)) return append_json(out, Value::null());
  if (holds_csv(plan, event)) {
    append_members(out, columns_of(plan, event), true);
  } else if (event.retyped) {
    append_members(out, typed_members(plan, event, arena), true);
  } else {
    const Value object = plain_object(plan, event, arena);
    return append_json(out, object.is_null() ? Value::string(event.value) : object);
  }
  return true;
}

}  // namespace weir
