#include "actors/steps/operator_hosts.hpp"

#include "actors/api/varint.hpp"
#include "actors/steps/input_numbers.hpp"
#include "actors/steps/keyed_step.hpp"
#include "actors/steps/prefetch_events.hpp"
#include "actors/steps/step_output.hpp"
#include "actors/steps/waiting_events.hpp"
#include "messages/key.hpp"
#include "messages/plain_text.hpp"

namespace weir {
namespace {

/// Timers fire in trips of this size, between which the shard can cut.
constexpr size_t timers_per_trip = 2048;
constexpr size_t timer_bytes_per_trip = 1 << 20;
/// What the deletions that a timer tends to make cost the commit, in memory.
constexpr size_t commit_bytes_per_timer = 768;
/// A table's rows can make a batch grow many times over, so left events beyond this wait.
constexpr size_t joined_bytes_per_trip = 4 << 20;
constexpr size_t prefetch_distance = 8;
/// How long pages may stay out of the local store, and so how much changelog a restart reads again.
constexpr Millis longest_withheld = 20'000;

class StatelessHost final : public StepOutput<StepOperator, api::Output> {
 public:
  StatelessHost(const JobPlan& plan, const Step& step, const api::MakeStateless& make)
      : StepOutput(plan, step), operator_(make()) {}

 private:
  void process(Events events, Batch& batch) override {
    batch_ = &batch;
    for (const Event* event : events) {
      order_ = event->order;
      if (const auto why = guarded([&] { operator_->on_event(*event, *this); })) {
        StepOperator::dead_letter(batch, *event, *why);
      }
    }
  }

  std::unique_ptr<api::StatelessOperator> operator_;
};

/// A one-input operator as the two-input kind, so that one host serves both.
class OneSided final : public api::TwoInputOperator {
 public:
  explicit OneSided(std::unique_ptr<api::KeyedOperator> inner) : inner_(std::move(inner)) {}

  void on_event(api::Side /*left*/, const Event& event, api::Context& context) override {
    inner_->on_event(event, context);
  }
  void on_timer(TimeDomain domain, api::Context& context) override {
    inner_->on_timer(domain, context);
  }

 private:
  std::unique_ptr<api::KeyedOperator> inner_;
};

class KeyedHost final : public StepOutput<KeyedStep, api::Context> {
 public:
  KeyedHost(const JobPlan& plan, const Step& step, const ShardSetting& setting,
            const api::MakeTwoInput& make)
      : StepOutput(plan, step, setting),
        spec_(std::get<OperatorSpec>(step.spec)),
        store_(
            open_keyed_store(spec_.state_in_memory ? StateBackend::memory : StateBackend::leveldb,
                             setting.state_of(step.name), setting.memory,
                             setting.has_changelog ? longest_withheld : 0)),
        inputs_(*store_),
        operator_(make(*store_)) {
    if (spec_.waiting_counter) waiting_.emplace(*store_);
  }

  void cut(Cut& cut) override {
    store_->set_now(cut.head.clock);
    inputs_.store_new();
    store_->cut(cut.state);
    step_clock().store(cut.head);
  }

  std::string_view key_json() override {
    const auto json = weir::key_json(store_->key());
    if (!json) throw Refused{{"unwritable", "the key is not UTF-8 text"}};
    return arena().copy(*json);
  }

  Value key_part(size_t index) override {
    const bool is_list = step().keying.sides.front().key.size() > 1;
    if (const auto text = sole_string(store_->key()); text && index == 0 && is_plain_ascii(*text))
      return Value::plain_string(arena().copy(*text));
    const std::string_view json = key_json();
    const auto list = is_list ? json : arena().copy(std::string("[").append(json) += ']');
    return json_members(Value::array(list), arena()).at(index).value;
  }

  TimeDomain clock() const override {
    return step().keying.event_clock ? TimeDomain::event : TimeDomain::processing;
  }
  Millis now() const override { return batch_->now; }
  Millis time() const override { return time_; }
  Millis watermark() const override { return step_clock().watermark(); }
  bool is_ending() const override { return step_clock().complete_until() == forever; }

  void set_timer(TimeDomain domain, Millis time) override { store_->set_timer(domain, time); }
  void cancel_timer(TimeDomain domain, Millis time) override { store_->cancel_timer(domain, time); }

  void emit_new(api::Port port, std::string_view json, Millis timestamp) override {
    emit_as_author(port, own_event(json, timestamp));
  }

  bool drops(api::Port port) const override {
    return plan().ports[step().ports.at(port)].fate == Fate::ends;
  }
  void count_dropped(api::Port port, size_t records) override {
    if (!drops(port)) throw std::logic_error("the port's records are not dropped");
    auto& events = batch_->ports[step().ports[port]];
    events.insert(events.end(), records, &stand_in_);
    emitted_bytes_ += records * sizeof(void*);
  }

  std::string_view pack_with(const Event& event, std::string_view note) override {
    if (const Range* range = event.record->range; range != numbered_.first)
      numbered_ = {range, inputs_.number(packer().pack_input(range->input))};
    packed_.clear();
    put_varints(packed_, numbered_.second);
    packer().pack(event, packed_);
    if (!note.empty()) EventPacker::add_note(note, packed_);
    return arena().copy(packed_.view());
  }
  const Event& unpack(std::string_view packed) override {
    ByteReader in(arena().copy(packed));
    const std::string_view input = inputs_.at(get_varint<size_t>(in));
    return *arena().make(packer().unpack(input, in.take(in.left()), arena()));
  }

  void count(size_t counter, int64_t change) override {
    batch_->counters.resize(plan().counters.size());
    batch_->counters.at(spec_.first_counter + counter) += change;
  }

 private:
  void handle(Events events, Batch& batch) override {
    if (batch.repeat) return;
    batch_ = &batch;
    numbered_ = {};
    store_->set_now(batch.now);
    const size_t before = store_->uncut_bytes();
    if (waiting_) {
      take_with_table(events);
    } else {
      for (size_t index = 0; index < events.size(); ++index) {
        order_ = events[index]->order;
        take(*prefetching(events, index));
      }
      step_clock().advance(batch.marks, batch.now);
    }
    const size_t fired = fire_timers();
    // Until its commit, a change is in memory both as a record and in the cache.
    const size_t changed = std::max(store_->uncut_bytes(), before) - before;
    batch.output_bytes += 2 * changed + fired * commit_bytes_per_timer;
  }

  Event* prefetching(Events events, size_t index) {
    prefetch_events(events, index);
    if (index + prefetch_distance < events.size())
      store_->prefetch(events[index + prefetch_distance]->key);
    return events[index];
  }

  static bool is_keyless(const Event& event) {
    return event.rejection != nullptr || event.key.empty();
  }

  /// The table's rows go first, then what has waited, and then the new left events.
  void take_with_table(Events events) {
    order_ = 0;
    emitted_bytes_ = 0;
    std::vector<Event*> at_once;
    std::vector<Event*> left;
    for (Event* event : events)
      (event->timing->side == 0 && !is_keyless(*event) ? left : at_once).push_back(event);
    for (size_t index = 0; index < at_once.size(); ++index) take(*prefetching(at_once, index));
    step_clock().advance(batch_->marks, batch_->now);

    const Millis table_read_until = step_clock().complete_until();
    while (has_room() && waiting_->is_due(table_read_until)) take_waiting();
    for (size_t index = 0; index < left.size(); ++index) {
      const Millis stamp = left[index]->record->timestamp;
      const Millis due = stamp > 0 ? std::min(stamp, now()) : now();
      if (waiting_->empty() && due <= table_read_until && has_room()) {
        ++order_;
        take(*prefetching(left, index));
      } else {
        waiting_->add({left[index]->key, pack(*left[index])}, due);
        count(*spec_.waiting_counter, 1);
      }
    }
    waiting_->store_added();
    waiting_->hold_back(batch_->marks, plan());
    if (waiting_->is_due(table_read_until)) batch_->timers_are_due = true;
  }

  bool has_room() const {
    return emitted_bytes_ + order_ * Records::weight_per_record < joined_bytes_per_trip;
  }

  void take_waiting() {
    const auto& items = waiting_->peek(arena());
    size_t taken = 0;
    for (; taken < items.size() && has_room(); ++taken, ++order_) {
      if (taken + prefetch_distance < items.size())
        store_->prefetch(items[taken + prefetch_distance].key);
      call(api::Side::left, unpack(items[taken].packed), items[taken].key, now());
    }
    waiting_->remove(taken);
    count(*spec_.waiting_counter, -static_cast<int64_t>(taken));
  }

  void take(Event& event) {
    if (is_keyless(event)) return reject_keyless(event, *batch_);
    if (event.timing->is_late) return StepOperator::emit(*batch_, spec_.late_port, &event);
    call(static_cast<api::Side>(event.timing->side), event, event.key,
         event.timing->time == never ? now() : event.timing->time);
  }

  void call(api::Side side, const Event& event, std::string_view key, Millis time) {
    store_->select(key);
    time_ = time;
    if (const auto why = guarded([&] { operator_->on_event(side, event, *this); })) {
      StepOperator::dead_letter(*batch_, event, *why);
    }
  }

  size_t fire_timers() {
    const bool ending = is_ending();
    const std::pair<TimeDomain, Millis> limits[] = {
        {TimeDomain::event, ending ? forever : watermark()},
        {TimeDomain::processing,
         ending ? forever : std::min(step_clock().complete_until(), batch_->now)}};
    emitted_bytes_ = 0;
    size_t fired = 0;
    // A timer of one domain may set one of the other, so go round until neither has any due.
    for (size_t turn = 0, empty_turns = 0; empty_turns < std::size(limits);) {
      if (fired >= timers_per_trip || emitted_bytes_ >= timer_bytes_per_trip) {
        batch_->timers_are_due = true;
        break;
      }
      const auto [domain, limit] = limits[turn % std::size(limits)];
      if (const auto time = store_->pop_timer(domain, limit)) {
        fire(domain, *time);
        ++fired;
        empty_turns = 0;
      } else {
        ++turn;
        ++empty_turns;
      }
    }
    return fired;
  }

  void fire(TimeDomain domain, Millis time) {
    ++order_;
    time_ = time;
    if (const auto why = guarded([&] { operator_->on_timer(domain, *this); })) {
      StepOperator::dead_letter(*batch_, own_event({}, time), *why);
    }
  }

  /// An event that stems from no input record.
  Event own_event(std::string_view value, Millis timestamp) {
    static const Range nowhere;
    auto* record = arena().make<Record>();
    record->range = &nowhere;
    record->timestamp = timestamp;
    record->key = key_bytes(store_->key(), arena());
    record->value = value = arena().copy(value);
    return {.record = record, .value = value};
  }

  const OperatorSpec& spec_;
  std::unique_ptr<KeyedStore> store_;
  InputNumbers inputs_;
  std::unique_ptr<api::TwoInputOperator> operator_;
  std::optional<WaitingEvents> waiting_;  ///< If the right input is a table.
  Millis time_ = 0;
  TextBuffer packed_;
  /// The range that an event of this batch was last packed from, and the number of its input.
  std::pair<const Range*, size_t> numbered_;
  Event stand_in_;  ///< For records that are only counted.
};

}  // namespace

std::unique_ptr<Operator> host_operator(const JobPlan& plan, const Step& step,
                                        const ShardSetting& setting) {
  const std::any& make = std::get<OperatorSpec>(step.spec).make;
  if (const auto* stateless = std::any_cast<api::MakeStateless>(&make)) {
    return std::make_unique<StatelessHost>(plan, step, *stateless);
  }
  if (const auto* keyed = std::any_cast<api::MakeKeyed>(&make)) {
    return std::make_unique<KeyedHost>(plan, step, setting, [keyed](KeyedStore& store) {
      return std::make_unique<OneSided>((*keyed)(store));
    });
  }
  return std::make_unique<KeyedHost>(plan, step, setting,
                                     std::any_cast<const api::MakeTwoInput&>(make));
}

}  // namespace weir
