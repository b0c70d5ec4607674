#include "actors/cluster/slice_codec.hpp"

#include <algorithm>

#include "messages/bytes.hpp"
#include "messages/value_codec.hpp"

namespace weir {
namespace {

enum Flags : uint8_t {
  new_record = 1U << 0U,
  own_value = 1U << 1U,
  has_meta = 1U << 2U,
  has_rejection = 1U << 3U,
  has_timing = 1U << 4U,
  has_element = 1U << 5U,
};

struct PortEvent {
  uint64_t place;
  const Event* event;
  PortId port;
};

std::vector<PortEvent> in_record_order(const Batch& batch) {
  std::vector<PortEvent> all;
  for (PortId port = 0; port < batch.ports.size(); ++port) {
    const auto before = std::ssize(all);
    for (const Event* event : batch.ports[port])
      all.push_back({event->place_in_batch(), event, port});
    std::ranges::inplace_merge(all, all.begin() + before, {}, &PortEvent::place);
  }
  return all;
}

class Encoder {
 public:
  Encoder(const Slice& slice, const JobPlan& plan) : slice_(slice), plan_(plan) {}

  std::string encode() && {
    const auto events = in_record_order(*slice_.batch);
    const Records& records = *slice_.batch->records;
    bytes_.reserve(records.weight / std::max<size_t>(records.items.size(), 1) * events.size());

    out_.put(slice_.job.id).put(slice_.job.version);
    put_count(plan_.meta_names);
    for (const std::string& name : plan_.meta_names) out_.put_text(name);
    put_count(records.ranges);
    for (const Range& range : records.ranges) {
      out_.put_text(range.input.topic)
          .put(range.input.partition)
          .put(range.from)
          .put(range.to.offset);
      ranges_.emplace(&range, ranges_.size());
    }
    put_count(slice_.batch->marks);
    for (const TimeMark& mark : slice_.batch->marks) {
      out_.put(ranges_.at(mark.range), mark.inlet, mark.latest, mark.complete_until,
               uint8_t{mark.idle.has_value()}, uint8_t{mark.idle == true});
    }
    put_count(slice_.tallies);
    for (const Tally& tally : slice_.tallies) put_tally(tally);
    put_count(events);
    for (const PortEvent& event : events) put_event(*event.event, event.port);
    return std::move(bytes_);
  }

 private:
  void put_count(const auto& items) { out_.put(static_cast<uint32_t>(items.size())); }

  void put_tally(const Tally& tally) {
    out_.put(ranges_.at(tally.range)).put(tally.port);
    put_count(tally.offsets);
    out_.put_all(tally.offsets);
  }

  void put_event(const Event& event, PortId port) {
    const Record& record = *event.record;
    const unsigned flags =
        (std::exchange(last_record_, &record) != &record ? new_record : 0) |
        (event.value.data() != record.value.data() ? own_value : 0) |
        (event.meta != nullptr ? has_meta : 0) | (event.rejection != nullptr ? has_rejection : 0) |
        (event.timing != nullptr ? has_timing : 0) | (event.element != 0 ? has_element : 0);
    out_.put(static_cast<uint8_t>(flags));
    if (flags & new_record) {
      out_.put(ranges_.at(record.range), record.offset, record.timestamp);
      out_.put_text(record.key).put_text(record.value).put_text(record.headers);
    }
    out_.put(port, event.author).put_text(event.key);
    if (const Timing* timing = event.timing)
      out_.put(timing->time, timing->latest_before, timing->side, uint8_t{timing->is_late});
    if (flags & has_element) out_.put(event.element);
    if (flags & own_value) out_.put_text(event.value);
    if (flags & has_meta) {
      for (const Value value : std::span(event.meta, plan_.meta_names.size()))
        put_value(out_, value);
    }
    if (flags & has_rejection)
      out_.put_text(event.rejection->reason).put_text(event.rejection->message);
  }

  const Slice& slice_;
  const JobPlan& plan_;
  std::string bytes_;
  ByteWriter out_{bytes_};
  std::map<const Range*, uint32_t> ranges_;
  const Record* last_record_ = nullptr;
};

class Decoder {
 public:
  Decoder(std::string bytes, const JobPlan& plan, FieldReader& fields)
      : plan_(plan),
        fields_(fields),
        records_(std::make_shared<Records>(Records{.received = std::move(bytes)})),
        batch_(std::make_shared<Batch>(plan.ports.size())),
        in_(records_->received) {}

  Slice decode() && {
    Slice slice{.job = {in_.get<uint64_t>(), in_.get<uint32_t>()}, .batch = batch_};
    batch_->records = records_;
    for (auto count = get_count(); count > 0; --count) {
      const auto known = std::ranges::find(plan_.meta_names, in_.get_text());
      meta_slots_.push_back(static_cast<size_t>(known - plan_.meta_names.begin()));
    }
    for (auto count = get_count(); count > 0; --count) {
      records_->ranges.push_back({.input = {std::string(in_.get_text()), in_.get<int32_t>()},
                                  .from = in_.get<int64_t>(),
                                  .to = {.offset = in_.get<int64_t>()}});
    }
    for (auto count = get_count(); count > 0; --count) batch_->marks.push_back(get_mark());
    for (auto count = get_count(); count > 0; --count) slice.tallies.push_back(get_tally());
    auto events = get_count();
    records_->items.reserve(events);  // Events point into it, so it must never move.
    for (; events > 0; --events) get_event();
    return slice;
  }

 private:
  /// Every item takes a byte at least, so a damaged count cannot ask for much memory.
  uint32_t get_count() { return get_index(in_.left()); }

  uint32_t get_index(size_t size) {
    const auto index = in_.get<uint32_t>();
    if (index >= size) throw FormatError("a slice holds an index that is out of range");
    return index;
  }

  const Range* get_range() { return &records_->ranges[get_index(records_->ranges.size())]; }

  TimeMark get_mark() {
    TimeMark mark{get_range(), get_index(plan_.ports.size()), in_.get<Millis>(), in_.get<Millis>()};
    const bool says_if_idle = in_.get<uint8_t>() != 0;
    const bool idle = in_.get<uint8_t>() != 0;
    if (says_if_idle) mark.idle = idle;
    return mark;
  }

  Tally get_tally() {
    Tally tally{get_range(), get_index(plan_.ports.size())};
    const auto count = get_count();
    const std::span offsets(batch_->arena.make_array<int64_t>(count), count);
    for (int64_t& offset : offsets) offset = in_.get<int64_t>();
    tally.offsets = offsets;
    return tally;
  }

  void get_event() {
    Arena& arena = batch_->arena;
    const auto flags = in_.get<uint8_t>();
    if (flags & new_record) {
      records_->items.push_back({.range = get_range(),
                                 .offset = in_.get<int64_t>(),
                                 .timestamp = in_.get<Millis>(),
                                 .key = in_.get_text(),
                                 .value = in_.get_text(),
                                 .headers = in_.get_text()});
    }
    if (records_->items.empty()) throw FormatError("a slice's first event has no record");
    Event& event = *arena.make(Event{.record = &records_->items.back()});
    const PortId port = get_index(plan_.ports.size());
    batch_->ports[port].push_back(&event);
    event.order = static_cast<uint32_t>(records_->items.size());
    event.author = in_.get<uint32_t>();
    if (event.author != no_author && event.author >= plan_.route_steps)
      throw FormatError("a slice names an unknown step");
    event.key = in_.get_text();
    if (flags & has_timing) {
      event.timing = arena.make(Timing{in_.get<Millis>(), in_.get<Millis>(), in_.get<uint8_t>(),
                                       in_.get<uint8_t>() != 0});
    }
    if (flags & has_element) event.element = in_.get<uint32_t>();
    event.value = flags & own_value ? in_.get_text() : event.record->value;
    if (flags & has_meta) {
      // The slot past the end takes names that only the sender's shards use.
      Value* meta = arena.make_array<Value>(plan_.meta_names.size() + 1);
      for (const size_t slot : meta_slots_) meta[slot] = get_value(in_);
      event.meta = meta;
    }
    if (flags & has_rejection) {
      event.rejection = arena.make(Rejection{in_.get_text(), in_.get_text()});
    }
    if (!suits(plan_.ports[port], event))
      throw FormatError("a slice's event does not suit its port");
    if (fields_.read(event, arena) && event.rejection == nullptr) {
      throw FormatError("a slice holds an event that its sender should have refused");
    }
  }

  bool suits(const Port& port, const Event& event) const {
    if (port.fate == Fate::dead_letter) return event.rejection != nullptr;
    const Step& step = plan_.steps[port.step];
    return port.fate != Fate::inlet || !step.is_timed() ||
           (event.timing != nullptr && event.timing->side < step.keying.sides.size());
  }

  const JobPlan& plan_;
  FieldReader& fields_;
  std::shared_ptr<Records> records_;
  std::shared_ptr<Batch> batch_;
  ByteReader in_;
  std::vector<size_t> meta_slots_;
};

}  // namespace

std::string encode_slice(const Slice& slice, const JobPlan& plan) {
  return Encoder(slice, plan).encode();
}

Slice decode_slice(std::string bytes, const JobPlan& plan, FieldReader& fields) {
  return Decoder(std::move(bytes), plan, fields).decode();
}

}  // namespace weir
