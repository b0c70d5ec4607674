#include "actors/steps/links.hpp"

#include "actors/heads.hpp"
#include "config/base64.hpp"
#include "messages/bytes.hpp"

namespace weir {
namespace {

constexpr uint8_t link_format = 1;
constexpr char event_record = 'e';
constexpr char mark_record = 'm';
/// How finely a later stage's processing timers follow the input, and so how often an idle job
/// commits.
constexpr Millis mark_interval = 500;

}  // namespace

LinkWriter::LinkWriter(const JobPlan& plan, const Link& link, const ShardSetting& setting)
    : step_(plan.steps[link.step]),
      link_(link),
      topics_(*setting.topics),
      shard_(setting.shard),
      keyer_(step_),
      clock_(plan, step_, setting.shard, setting.head, setting.now, setting.awaits_new_input),
      packer_(plan) {}

void LinkWriter::cut(Cut& cut) {
  outbox_.hand_over(cut);
  clock_.store(cut.head);
}

void LinkWriter::process(Batch& batch) {
  for (const Event* event : keyer_.key_events(batch)) write_event(*event, batch);
  clock_.advance(batch.marks, batch.now);
  // Time must not pass what waits in this shard, for the next trip or behind a timer.
  if (step_.is_timed() && !batch.wants_repeat && !batch.timers_are_due) write_mark_if_due(batch);
}

void LinkWriter::write_event(const Event& event, Batch& batch) {
  if (!last_mark_) write_mark({}, batch);
  Timing timing = event.timing != nullptr ? *event.timing : Timing{};
  if (step_.keying.event_clock && timing.time != never) {
    timing.is_late = clock_.is_late(event.record->range->input, timing);
    clock_.note_event(event.record->range->input, timing.time, batch.now);
  }
  record_.clear();
  ByteWriter out(record_);
  out.put(link_format, event_record, timing.side, uint8_t{timing.is_late}, timing.time)
      .put_text(event.key);
  const Rejection rejection = event.rejection != nullptr ? *event.rejection : Rejection{};
  out.put_text(rejection.reason).put_text(rejection.message);
  out.put_text(packer_.pack_input(event.record->range->input));
  packer_.pack(event, record_);

  if (!write(batch)) {
    add_dead_letter(
        batch, step_, event,
        make_rejection(batch.arena, "too-large", "the event does not fit topic {}", link_.topic));
  } else if (event.survived != nullptr) {
    *event.survived = true;
  }
}

void LinkWriter::write_mark_if_due(Batch& batch) {
  // On files, only the end of the spool lets processing timers fire.
  const bool on_files = !tray().target->file.empty();
  const Mark mark{clock_.watermark(),
                  on_files ? never : std::min(clock_.complete_until(), batch.now),
                  clock_.is_idle()};
  if (!last_mark_ || mark.watermark != last_mark_->watermark || mark.idle != last_mark_->idle ||
      mark.complete_until >= last_mark_->complete_until + mark_interval) {
    write_mark(mark, batch);
  }
}

void LinkWriter::write_mark(const Mark& mark, Batch& batch) {
  record_.clear();
  ByteWriter out(record_);
  out.put(link_format, mark_record, mark.watermark, mark.complete_until, uint8_t{mark.idle});
  // A new spool must never look like the last one, or it would count as read.
  if (!last_mark_) out.put(random_number());
  write(batch);
  last_mark_ = mark;
}

bool LinkWriter::write(Batch& batch) {
  Outbox::Tray& outputs = tray();
  const bool is_line = !outputs.target->file.empty();
  if (is_line) record_ = to_base64(record_);
  const Output output{.value = record_, .timestamp = batch.now};
  if (wire_size(output) > (is_line ? max_line_bytes : outputs.target->max_bytes)) return false;
  outbox_.add(outputs, output, batch);
  return true;
}

Outbox::Tray& LinkWriter::tray() {
  Outbox::Tray& tray = outbox_.fixed();
  if (!tray.target) tray.target = topics_.link(link_.topic, shard_);
  return tray;
}

void LinkReader::process(Batch& batch) {
  std::map<const Range*, TimeMark> marks;
  for (const Range& range : batch.records->ranges) marks[&range] = {&range, inlet_};
  for (uint32_t order = 0; const Record& record : batch.records->items) {
    ByteReader in(record.range->input.file.empty() ? record.value
                                                   : batch.arena.copy(from_base64(record.value)));
    if (const auto format = in.get<uint8_t>(); format != link_format) {
      throw Failure(Remedy::halt,
                    "link {} holds a record of format {}, but this weir reads format {}",
                    record.range->input.topic, format, link_format);
    }
    if (in.get<char>() == mark_record) {
      TimeMark& mark = marks[record.range];
      mark.latest = std::max(mark.latest, in.get<Millis>());
      mark.complete_until = std::max(mark.complete_until, in.get<Millis>());
      mark.idle = in.get<uint8_t>() != 0;
      continue;
    }
    Event* event = batch.arena.make(Event{.record = &record, .order = order++});
    event->timing =
        batch.arena.make(Timing{.side = in.get<uint8_t>(), .is_late = in.get<uint8_t>() != 0});
    event->timing->time = in.get<Millis>();
    event->key = in.get_text();
    if (const Rejection why{in.get_text(), in.get_text()}; !why.reason.empty())
      event->rejection = batch.arena.make(why);
    event->value = in.take(in.left());
    batch.ports[inlet_].push_back(event);
  }

  for (auto& [range, mark] : marks) {
    mark.complete_until = std::max(mark.complete_until, range->complete_until);
    batch.marks.push_back(mark);
    for (const Link& link : plan_.links_out) {
      batch.marks.push_back({.range = range,
                             .inlet = *plan_.steps[link.step].inlet,
                             .complete_until = mark.complete_until});
    }
  }
}

}  // namespace weir
