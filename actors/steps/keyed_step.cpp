#include "actors/steps/keyed_step.hpp"

#include "messages/bytes.hpp"

namespace weir {

KeyedStep::KeyedStep(const JobPlan& plan, const Step& step, const ShardSetting& setting)
    : StepOperator(plan, step),
      clock_(plan, step, setting.shard, setting.head, setting.now, setting.awaits_new_input),
      packer_(plan) {}

void KeyedStep::process(Events events, Batch& batch) {
  // Lateness is settled first, since what follows loses sight of the input that an event came by.
  for (Event* event : step().keying.event_clock ? events : Events{}) {
    Timing& timing = *event->timing;
    timing.is_late = timing.is_late || clock_.is_late(event->record->range->input, timing);
  }
  for (Event* event : plan().links_in.empty() ? Events{} : events) {
    ByteReader in(event->value);
    const std::string_view input = in.get_text();
    Event original = packer_.unpack(input, in.take(in.left()), batch.arena);
    original.key = event->key;
    original.timing = event->timing;
    original.rejection = event->rejection;
    original.order = event->order;
    *event = original;
  }
  handle(events, batch);
}

void KeyedStep::reject_keyless(const Event& event, Batch& batch) const {
  const Rejection missing{"missing-key",
                          is_null(event.value)
                              ? "a tombstone has no fields, so it needs a key that is kafka.key"
                              : "a part of the key is null, or all of it is empty"};
  dead_letter(batch, event, event.rejection != nullptr ? *event.rejection : missing);
}

}  // namespace weir
