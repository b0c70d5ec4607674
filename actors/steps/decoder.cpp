#include "actors/steps/decoder.hpp"

#include "actors/formats/registry_connection.hpp"
#include "messages/replay.hpp"

namespace weir {
namespace {

enum Ports : size_t { out, dropped };

}  // namespace

Decoder::Decoder(const JobPlan& plan, const Step& step)
    : StepOperator(plan, step), spec_(std::get<SourceSpec>(step.spec)), fields_(plan) {
  if (spec_.schema && spec_.format == Format::json) shape_.emplace(*spec_.schema);
}

void Decoder::process(Events /*none*/, Batch& batch) try {
  batch.ports[step().ports[out]].reserve(batch.records->items.size());
  const Range* range = nullptr;
  bool wanted = false;
  bool replayed = false;
  for (const Record& record : batch.records->items) {
    if (record.range != range) {
      range = record.range;
      replayed = is_replay(range->input);
      wanted = step().reads(range->input);
    }
    if (replayed ? step().reads({std::string(origin_of(record).topic)}) : wanted)
      decode(record, batch);
  }
} catch (const RegistryDown& down) {
  // The route holds nothing, so the shards need not start over too.
  throw Failure(Remedy::restart_source, "{}", down.what());
}

std::optional<Rejection> Decoder::read(Event& event, Arena& arena) {
  if (shape_ && !is_null(event.value)) {
    Value object;
    if (auto refusal = parse_json(event.value, object, arena)) return refusal;
    if (auto refusal = shape_->normalize(object, arena)) return refusal;
    if (object.is(Kind::object)) event.value = object.text();
  }
  return fields_.read(event, arena);
}

void Decoder::decode(const Record& record, Batch& batch) {
  auto* event = batch.arena.make<Event>();
  event->record = &record;
  event->value = record.value;
  event->author = index();
  event->order = static_cast<uint32_t>(&record - batch.records->items.data());
  if (record.oversized) {
    dead_letter(batch, *event,
                make_rejection(batch.arena, "too-large", "the record is longer than {} MiB",
                               max_line_bytes >> 20));
  } else if (const auto refusal = read(*event, batch.arena)) {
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
