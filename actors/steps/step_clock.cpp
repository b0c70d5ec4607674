#include "actors/steps/step_clock.hpp"

#include <algorithm>

#include "messages/key.hpp"
#include "messages/replay.hpp"

namespace weir {

StepClock::StepClock(const JobPlan& plan, const Step& step, ShardId shard, const Head& head,
                     Millis now, bool awaits_new_input)
    : plan_(plan), step_(step), shard_(shard), began_(awaits_new_input ? now : never) {
  if (const auto found = head.event_times.find(step.name); found != head.event_times.end())
    stored_ = found->second;
  watermark_ = stored_.watermark;
  // Files of earlier runs do not count; those of this one announce themselves.
  for (const auto& [input, position] : head.next) {
    if (input.file.empty()) stream(input).is_read = true;
  }
}

StepClock::Stream& StepClock::stream(const Input& input) {
  if (last_used_ != nullptr && last_used_->first == input) return last_used_->second;
  const auto [found, is_new] = streams_.try_emplace(input);
  last_used_ = &*found;
  Stream& stream = found->second;
  if (!is_new) return stream;
  stream.last_event = began_;
  if (const auto stored = stored_.latest.find(input); stored != stored_.latest.end())
    stream.latest = stored->second;
  if (!plan_.links_in.empty() && !step_.elsewhere) {
    stream.matters = true;  // The earlier stage has worked out its watermark and idleness.
    return stream;
  }

  const Keying& keying = step_.keying;
  stream.idle_after = 0;
  for (const size_t index : keying.sources) {
    const Step& source = plan_.steps[index];
    // Events that an operator made, or that came by a link, may stem from any source.
    if (plan_.links_in.empty() && !input.topic.empty() && !source.reads(input)) continue;
    const auto& spec = std::get<SourceSpec>(source.spec);
    stream.bound = std::max(stream.bound, spec.out_of_order + keying.upstream_delay);
    stream.idle_after = std::max(stream.idle_after, spec.idle_after);
    // A link's writer gets events that have passed no keyed step from its home inputs only.
    stream.matters = stream.matters || !step_.elsewhere || input.topic.empty() ||
                     !plan_.links_in.empty() || keying.keyed_sources.contains(index) ||
                     home_shard(input, plan_.shards) == shard_;
  }
  return stream;
}

bool StepClock::is_late(const Input& input, const Timing& timing) {
  if (!step_.keying.event_clock) return false;
  if (is_replay(input)) return timing.time < watermark_;
  const Stream& own = stream(input);
  return timing.time < std::max(watermark_, std::max(own.latest, timing.latest_before) - own.bound);
}

void StepClock::note_event(const Input& input, Millis time, Millis now) {
  Stream& own = stream(input);
  own.latest = std::max(own.latest, std::min(time, now));
  own.last_event = now;
}

void StepClock::advance(std::span<const TimeMark> marks, Millis now) {
  for (const TimeMark& mark : marks) {
    if (mark.inlet != step_.inlet) continue;
    Stream& own = stream(mark.range->input);
    if (mark.latest != never) note_event(mark.range->input, mark.latest, now);
    own.is_read = true;
    own.complete_until = std::max(own.complete_until, mark.complete_until);
    own.declared_idle = mark.idle.value_or(own.declared_idle);
  }

  complete_until_ = forever;
  for (const auto& [input, own] : streams_) {
    if (own.matters && own.is_read) complete_until_ = std::min(complete_until_, own.complete_until);
  }
  Millis lowest = forever;
  Millis highest = never;
  for (const auto& [input, own] : streams_) {
    if (!own.matters) continue;
    const Millis complete = own.is_read ? own.complete_until : complete_until_;
    const bool is_silent = complete != never && complete - own.idle_after >= own.last_event;
    const Millis watermark = std::max(own.latest - own.bound, never);
    highest = std::max(highest, watermark);
    if (!own.declared_idle && !is_silent && complete != forever)
      lowest = std::min(lowest, watermark);
  }
  is_idle_ = lowest == forever;
  watermark_ = std::max(watermark_, is_idle_ ? highest : lowest);
}

void StepClock::store(Head& head) const {
  if (!step_.keying.event_clock) return;
  EventTime& time = head.event_times[step_.name] = {watermark_};
  for (const auto& [input, own] : streams_) {
    if (own.latest != never) time.latest[input] = own.latest;
  }
}

}  // namespace weir
