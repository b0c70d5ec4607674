#include "actors/steps/mapper.hpp"

#include <algorithm>

#include "actors/steps/event_json.hpp"
#include "actors/steps/prefetch_events.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

constexpr size_t max_output_bytes = size_t{64} << 20;
constexpr Rejection too_large{"too-large", "the map's output is larger than 64 MiB"};

void append_label(Text auto& json, std::string_view name) {
  json += ',';
  append_json_string(json, name);
  json += ':';
}

/// Puts brackets round the items from `start` on, each of which begins with a comma.
void enclose(TextBuffer& json, size_t start, std::string_view brackets) {
  if (json.size() == start) json += ',';
  json.data()[start] = brackets[0];
  json += brackets[1];
}

/// Appends `value` less the paths that have a slot below `dropped`, which may be null.
void append_kept(TextBuffer& json, Value value, const FieldTable::Node* dropped, Arena& arena) {
  const bool is_object = value.is(Kind::object);
  if (dropped == nullptr || (!is_object && !value.is(Kind::array))) {
    static_cast<void>(append_json(json, value));  // What was read from JSON can be written.
    return;
  }
  const size_t start = json.size();
  for (size_t index = 0; const auto& [name, member] : json_members(value, arena)) {
    const auto* below = is_object ? dropped->member(name) : dropped->element(index++);
    if (below != nullptr && below->slot) continue;
    is_object ? append_label(json, name) : void(json += ',');
    append_kept(json, member, below, arena);
  }
  enclose(json, start, is_object ? "{}" : "[]");
}

[[gnu::noinline]] Rejection unwritable(const NamedExpression& field, Value value, Arena& arena) {
  if (value.is(Kind::error)) return expression_failed(field.value, value, {}, arena);
  return make_rejection(arena, "unwritable", "field {} is not UTF-8 text", field.name);
}

}  // namespace

std::optional<Rejection> attach_meta(const JobPlan& plan,
                                     std::span<const MetaDefinition> definitions, const Event& in,
                                     Event& out, Arena& arena) {
  if (definitions.empty()) return std::nullopt;
  Value* meta = arena.make_array<Value>(plan.meta_names.size());
  if (in.meta != nullptr) std::copy_n(in.meta, plan.meta_names.size(), meta);
  for (const auto& [slot, expression] : definitions) {
    meta[slot] = expression.evaluate(in, arena);
    if (meta[slot].is(Kind::error)) return expression_failed(expression, meta[slot], {}, arena);
  }
  out.meta = meta;
  return std::nullopt;
}

Mapper::Mapper(const JobPlan& plan, const Step& step)
    : StepOperator(plan, step),
      spec_(std::get<MapSpec>(step.spec)),
      fields_(plan),
      written_(spec_.fields.size()) {
  for (const NamedExpression& field : spec_.fields) {
    append_label(labels_.emplace_back(), field.name);
    replaced_.slot({field.name});
  }
  for (const FieldPath& path : spec_.drop) dropped_.slot(path);
}

void Mapper::process(Events events, Batch& batch) {
  for (size_t index = 0; const Event* in : events) {
    prefetch_events(events, index++);
    Event* out = batch.arena.make(*in);
    Refusal refusal = attach_meta(plan(), spec_.meta, *in, *out, batch.arena);
    if (!refusal && spec_.writes_payload() && !is_null(in->value)) {
      refusal = rewrite(*in, *out, batch.arena);
    }
    if (refusal) {
      dead_letter(batch, *in, *refusal);
    } else {
      emit(batch, 0, out);
    }
  }
}

Mapper::Refusal Mapper::rewrite(const Event& in, Event& out, Arena& arena) {
  json_.clear();
  if (spec_.keep) {
    if (auto refusal = write_kept_fields(in, arena)) return refusal;
  }
  for (size_t field = 0; field < labels_.size(); ++field) {
    if (spec_.keep && written_[field]) continue;
    if (auto refusal = write_field(field, in, arena)) return refusal;
  }
  enclose(json_, 0, "{}");
  out.value = arena.copy(json_.view());
  out.author = index();
  out.retyped = false;
  return step().fields_read_later ? fields_.read(out, arena) : std::nullopt;
}

Mapper::Refusal Mapper::write_kept_fields(const Event& in, Arena& arena) {
  written_.assign(written_.size(), false);
  for (const auto& [name, value] : typed_members(plan(), in, arena)) {
    if (const FieldTable::Node* replaced = replaced_.root().member(name)) {
      const size_t field = *replaced->slot;
      written_[field] = true;
      if (auto refusal = write_field(field, in, arena)) return refusal;
      continue;
    }
    const FieldTable::Node* dropped = dropped_.root().member(name);
    if (dropped != nullptr && dropped->slot) continue;
    append_label(json_, name);
    append_kept(json_, value, dropped, arena);
  }
  return std::nullopt;
}

[[gnu::always_inline]] inline Mapper::Refusal Mapper::write_field(size_t field, const Event& in,
                                                                  Arena& arena) {
  const Value value = spec_.fields[field].value.evaluate(in, arena);
  json_ += labels_[field];
  if (!append_json(json_, value)) return unwritable(spec_.fields[field], value, arena);
  if (json_.size() > max_output_bytes) return too_large;
  return std::nullopt;
}

}  // namespace weir
