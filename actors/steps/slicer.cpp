#include "actors/steps/slicer.hpp"

#include <algorithm>

#include "messages/key.hpp"

namespace weir {

void Slicer::process(Batch& batch) {
  batch.slices.resize(plan_.shards);
  for (Slice& slice : batch.slices) {
    slice.batch = std::make_shared<Batch>(plan_.ports.size());
    slice.batch->records = batch.records;
  }
  for (PortId port = 0; port < plan_.ports.size(); ++port) send_home(port, batch);
  for (const Step& step : plan_.steps) {
    if (step.inlet) send_by_key(step, batch);
  }
}

void Slicer::send_home(PortId port, Batch& batch) const {
  for (Events rest = batch.ports[port]; !rest.empty();) {
    const Range* range = rest.front()->record->range;
    const auto end = std::ranges::find_if(rest, [&](auto* e) { return e->record->range != range; });
    const Events run(rest.begin(), end);
    rest = rest.subspan(run.size());

    Slice& slice = batch.slices[home_shard(range->input, plan_.shards)];
    auto* offsets = batch.arena.make_array<int64_t>(run.size());
    std::ranges::transform(run, offsets, [](const Event* event) { return event->record->offset; });
    slice.tallies.push_back({range, port, {offsets, run.size()}});
    if (plan_.ports[port].goes_home) {
      auto& events = slice.batch->ports[port];
      events.insert(events.end(), run.begin(), run.end());
    }
  }
}

void Slicer::send_by_key(const Step& step, Batch& batch) {
  const auto& parts = std::get<DedupSpec>(step.spec).key;
  const Events events = gather(batch, step.inputs, merged_);
  for (const Event* event : events) {
    Event* keyed = batch.arena.make(*event);
    attach_key(parts, *keyed, batch.arena);
    const ShardId shard = keyed->key.empty() ? home_shard(event->record->range->input, plan_.shards)
                                             : shard_of_key(keyed->key, plan_.shards);
    auto& inlet = batch.slices[shard].batch->ports[*step.inlet];
    if (inlet.empty()) inlet.reserve(events.size() / plan_.shards * 3 / 2);
    inlet.push_back(keyed);
  }
}

void Slicer::attach_key(const std::vector<Expression>& parts, Event& event, Arena& arena) {
  key_.clear();
  bool blank = true;
  for (const Expression& part : parts) {
    const Value value = part.evaluate(event, arena);
    if (value.is(Kind::error)) {
      event.rejection = arena.make(expression_failed(part, value, {}, arena));
      return;
    }
    if (value.is_null()) return;
    blank = blank && value.is(Kind::string) && value.text().empty();
    append_key_part(key_, value, arena);
  }
  if (!blank) event.key = arena.copy(key_);
}

}  // namespace weir
