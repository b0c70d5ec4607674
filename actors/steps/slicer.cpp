#include "actors/steps/slicer.hpp"

#include "messages/key.hpp"

namespace weir {

Slicer::Slicer(const JobPlan& plan) : plan_(plan) {
  for (const Step& step : plan.steps) {
    if (step.holds_state() && plan.links_in.empty()) keyers_.try_emplace(&step, step);
  }
}

void Slicer::process(Batch& batch) {
  batch.slices.resize(plan_.shards);
  for (Slice& slice : batch.slices) {
    slice.batch = std::make_shared<Batch>(plan_.ports.size());
    slice.batch->records = batch.records;
  }
  for (PortId port = 0; port < plan_.ports.size(); ++port) {
    // Only a link's reader fills an inlet itself.
    plan_.ports[port].fate == Fate::inlet ? send_by_key(port, batch.ports[port], batch)
                                          : send_home(port, batch);
  }
  for (auto& [step, keyer] : keyers_) send_by_key(*step->inlet, keyer.key_events(batch), batch);
  if (plan_.links_in.empty()) mark_times(batch);
  for (Slice& slice : batch.slices) slice.batch->marks = batch.marks;
}

void Slicer::mark_times(Batch& batch) const {
  for (const Step& step : plan_.steps) {
    if (!step.is_timed()) continue;
    const auto keyer = keyers_.find(&step);
    for (const Range& range : batch.records->ranges) {
      batch.marks.push_back({&range, *step.inlet,
                             keyer == keyers_.end() ? never : keyer->second.latest(&range),
                             range.complete_until});
    }
  }
}

void Slicer::send_home(PortId port, Batch& batch) const {
  const Events all = batch.ports[port];
  auto* offsets = batch.arena.make_array<int64_t>(all.size());
  for (size_t end = 0; end < all.size();) {
    const size_t first = end;
    const Range* range = all[first]->record->range;
    for (; end < all.size() && all[end]->record->range == range; ++end)
      offsets[end] = all[end]->record->offset;
    const Events run = all.subspan(first, end - first);

    Slice& slice = batch.slices[home_shard(range->input, plan_.shards)];
    slice.tallies.push_back({range, port, {offsets + first, run.size()}});
    if (plan_.ports[port].goes_home) {
      auto& events = slice.batch->ports[port];
      events.insert(events.end(), run.begin(), run.end());
    }
  }
}

void Slicer::send_by_key(PortId inlet, Events events, Batch& batch) const {
  for (Event* event : events) {
    const ShardId shard = event->key.empty() ? home_shard(event->record->range->input, plan_.shards)
                                             : shard_of_key(event->key, plan_.shards);
    auto& port = batch.slices[shard].batch->ports[inlet];
    if (port.empty()) port.reserve(events.size() / plan_.shards * 3 / 2);
    port.push_back(event);
  }
}

}  // namespace weir
