#include "actors/steps/decoder.hpp"

namespace weir {
namespace {

enum Ports : size_t { out, dropped };

}  // namespace

Decoder::Decoder(const JobPlan& plan, const Step& step)
    : StepOperator(plan, step), spec_(std::get<SourceSpec>(step.spec)), fields_(plan) {}

void Decoder::process(Events /*none*/, Batch& batch) {
  batch.ports[step().ports[out]].reserve(batch.records->items.size());
  const Range* range = nullptr;
  bool wanted = false;
  for (const Record& record : batch.records->items) {
    if (record.range != range) {
      range = record.range;
      wanted = step().reads(range->input);
    }
    if (wanted) decode(record, batch);
  }
}

void Decoder::decode(const Record& record, Batch& batch) {
  Event* event = batch.arena.make(
      Event{.record = &record,
            .value = record.value,
            .author = index(),
            .order = static_cast<uint32_t>(&record - batch.records->items.data())});
  if (record.oversized) {
    dead_letter(batch, *event,
                make_rejection(batch.arena, "too-large", "the line is longer than {} MiB",
                               max_line_bytes >> 20));
  } else if (const auto refusal = fields_.read(*event, batch.arena)) {
    dead_letter(batch, *event, *refusal);
  } else if (!is_null(record.value) || spec_.tombstones == Tombstones::forward) {
    emit(batch, out, event);
  } else if (spec_.tombstones == Tombstones::drop) {
    emit(batch, dropped, event);
  } else {
    dead_letter(batch, *event,
                {"tombstone", "the value is null; set tombstones to drop or forward to accept it"});
  }
}

}  // namespace weir
