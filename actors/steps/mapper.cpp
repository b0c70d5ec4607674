#include "actors/steps/mapper.hpp"

#include <algorithm>

#include "actors/steps/event_json.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

void append_label(std::string& json, std::string_view name) {
  json += ',';
  append_json_string(json, name);
  json += ':';
}

}  // namespace

Mapper::Mapper(const JobPlan& plan, const Step& step)
    : StepOperator(plan, step),
      spec_(std::get<MapSpec>(step.spec)),
      fields_(plan),
      written_(spec_.fields.size()) {
  for (const NamedExpression& field : spec_.fields)
    append_label(labels_.emplace_back(), field.name);
}

void Mapper::process(Events events, Batch& batch) {
  for (const Event* in : events) {
    Event* out = batch.arena.make(*in);
    Refusal refusal = attach_meta(*in, *out, batch.arena);
    if (!refusal && !spec_.fields.empty() && !is_null(in->value)) {
      refusal = rewrite(*in, *out, batch.arena);
    }
    if (refusal) {
      dead_letter(batch, *in, *refusal);
    } else {
      emit(batch, 0, out);
    }
  }
}

Mapper::Refusal Mapper::attach_meta(const Event& in, Event& out, Arena& arena) const {
  if (spec_.meta.empty()) return std::nullopt;
  Value* meta = arena.make_array<Value>(plan().meta_names.size());
  if (in.meta != nullptr) std::copy_n(in.meta, plan().meta_names.size(), meta);
  for (const auto& [slot, expression] : spec_.meta) {
    meta[slot] = expression.evaluate(in, arena);
    if (meta[slot].is(Kind::error)) return expression_failed(expression, meta[slot], {}, arena);
  }
  out.meta = meta;
  return std::nullopt;
}

Mapper::Refusal Mapper::rewrite(const Event& in, Event& out, Arena& arena) {
  json_.clear();
  if (spec_.keep) {
    if (auto refusal = write_kept_fields(in, arena)) return refusal;
  }
  for (size_t field = 0; field < labels_.size(); ++field) {
    if (written_[field]) continue;
    if (auto refusal = write_field(field, in, arena)) return refusal;
  }
  json_.front() = '{';  // In place of the first label's comma.
  json_ += '}';
  out.value = arena.copy(json_);
  out.author = index();
  out.retyped = false;
  return step().fields_read_later ? fields_.read(out, arena) : std::nullopt;
}

Mapper::Refusal Mapper::write_kept_fields(const Event& in, Arena& arena) {
  written_.assign(written_.size(), false);
  for (const auto& [name, value] : typed_members(plan(), in, arena)) {
    const auto replaced = std::ranges::find(spec_.fields, name, &NamedExpression::name);
    if (replaced != spec_.fields.end()) {
      const auto field = static_cast<size_t>(replaced - spec_.fields.begin());
      written_[field] = true;
      if (auto refusal = write_field(field, in, arena)) return refusal;
      continue;
    }
    append_label(json_, name);
    // What was read from JSON can always be written.
    static_cast<void>(append_json(json_, value));
  }
  return std::nullopt;
}

Mapper::Refusal Mapper::write_field(size_t field, const Event& in, Arena& arena) {
  const auto& [name, expression] = spec_.fields[field];
  const Value value = expression.evaluate(in, arena);
  json_ += labels_[field];
  if (append_json(json_, value)) return std::nullopt;
  if (value.is(Kind::error)) return expression_failed(expression, value, {}, arena);
  return make_rejection(arena, "unwritable", "field {} is not UTF-8 text", name);
}

}  // namespace weir
