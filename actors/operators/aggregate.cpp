#include "actors/operators/aggregate.hpp"

#include <fmt/format.h>

#include "actors/api/windows.hpp"
#include "actors/operators/totals.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

using api::Context;

constexpr std::string_view window_start = "window.start";
constexpr std::string_view window_end = "window.end";
constexpr Millis most_windows_per_event = 10'000;
constexpr size_t counted = 0;  ///< The step's one counter.

/// What all kinds of window share: the totals at hand, and writing them out.
class Aggregate : public api::KeyedOperator {
 public:
  explicit Aggregate(const Formulas& formulas)
      : totals_(formulas),
        formulas_(formulas),
        terms_(formulas.terms.size()),
        writes_key_(std::ranges::count(formulas.terms, "", &Formulas::Term::name) > 0) {
    for (const Formulas::Field& field : formulas.fields) {
      std::string& label = labels_.emplace_back(labels_.empty() ? "{" : ",");
      append_json_string(label, field.name);
      label += ':';
    }
  }

  void on_event(const Event& event, Context& context) final {
    // Both may throw, so they come before any change.
    totals_.assign(event, context);
    if (writes_key_) context.key_json();
    add(context.time(), context);
    context.count(counted, 1);
  }

 protected:
  /// Adds `totals_` to what is stored.
  virtual void add(Millis time, Context& context) = 0;

  /// Emits `totals_`. It throws if a field fails, so call it once the state is settled.
  void emit(Millis start, Millis end, Context& context) {
    fill_terms(start, end, context);
    json_.clear();
    for (size_t index = 0; index < labels_.size(); ++index) {
      const Formulas::Field& field = formulas_.fields[index];
      const Value value = api::evaluate(field, terms_, context.arena());
      json_ += labels_[index];
      if (!append_json(json_, value)) throw failure(field, value, start);
    }
    context.emit_new(api::out, (json_ += '}').view(), end - 1);
  }

  Totals totals_;

 private:
  void fill_terms(Millis start, Millis end, Context& context) {
    totals_.fill(terms_, context.arena());
    for (size_t place = 0; place < terms_.size(); ++place) {
      const Formulas::Term& term = formulas_.terms[place];
      if (term.name == window_start) terms_[place] = Value::integer(start);
      if (term.name == window_end) terms_[place] = Value::integer(end);
      if (term.name.empty()) terms_[place] = context.key_part(term.key_part);
    }
  }

  /// The dead letter is all that is left of the window, so it tells the totals.
  api::Refusal failure(const Formulas::Field& field, Value value, Millis start) const {
    std::string message =
        fmt::format("{}: {}, in the window from {}", field.formula.text(),
                    value.is(Kind::error) ? value.text() : "JSON cannot hold this", start);
    for (size_t place = 0; place < terms_.size(); ++place) {
      message += fmt::format("; {} is ", formulas_.terms[place].text);
      static_cast<void>(append_json(message, terms_[place]));
    }
    return {"expression-failed", message};
  }

  Formulas formulas_;
  std::vector<std::string> labels_;
  std::vector<Value> terms_;
  bool writes_key_;
  TextBuffer json_;
};

/// An event is added to one pane, however many windows it is in. A window is the sum of its panes.
class FixedWindows final : public Aggregate {
 public:
  FixedWindows(KeyedStore& store, const Formulas& formulas, api::Windows windows)
      : Aggregate(formulas), windows_(windows), panes_(store, "p") {}

 private:
  void add(Millis time, Context& context) override {
    const Millis pane = windows_.last_bound(time);
    const auto stored = panes_.get(pane);
    if (stored) totals_.merge(*stored, context.arena());
    panes_.put(pane, totals_.to_stored());
    if (!stored) context.set_timer(TimeDomain::event, windows_.first_end_after(time));
  }

  void on_timer(TimeDomain /*domain*/, Context& context) override {
    const Millis end = context.time();
    const Millis start = end - windows_.size;
    bool next_has_events = false;
    totals_.clear();
    panes_.for_each(start, end, [&](Millis pane, std::string_view stored) {
      totals_.merge(stored, context.arena());
      next_has_events = pane >= start + windows_.slide;
      if (!next_has_events) panes_.erase(pane);
    });
    if (next_has_events) context.set_timer(TimeDomain::event, end + windows_.slide);
    emit(start, end, context);
  }

  api::Windows windows_;
  MapState<Millis, std::string_view> panes_;  ///< Totals, by the time from which they count.
};

/// A session is a key's events that follow each other by at most `gap`.
class Sessions final : public Aggregate {
 public:
  Sessions(KeyedStore& store, const Formulas& formulas, Millis gap)
      : Aggregate(formulas), gap_(gap), sessions_(store, "s") {}

 private:
  /// Its start and totals.
  using Session = std::pair<Millis, std::string_view>;

  void add(Millis time, Context& context) override {
    Millis start = time;
    Millis due = time + gap_ + 1;
    bool has_timer = false;
    sessions_.for_each_from(time + 1, [&](Millis other_due, Session other) {
      if (other.first >= due) return false;
      totals_.merge(other.second, context.arena());
      start = std::min(start, other.first);
      due = std::max(due, other_due);
      sessions_.erase(other_due);
      return has_timer = true;
    });
    sessions_.put(due, {start, totals_.to_stored()});
    if (!has_timer) context.set_timer(TimeDomain::event, due);
  }

  /// A session that grows keeps its timer, which moves on when it fires. That is cheaper than
  /// moving it for each event.
  void on_timer(TimeDomain /*domain*/, Context& context) override {
    std::optional<Millis> start;
    totals_.clear();
    sessions_.for_each([&](Millis due, Session session) {
      if (due > context.time()) {
        context.set_timer(TimeDomain::event, due);
        return false;
      }
      start = session.first;
      totals_.merge(session.second, context.arena());
      sessions_.erase(due);
      return true;
    });
    if (start) emit(*start, context.time() - 1, context);
  }

  Millis gap_;
  MapState<Millis, Session> sessions_;  ///< By the first time that would not extend them.
};

Formulas read_fields(StepOptions& options) {
  options.require("fields");
  Formulas formulas = options.formulas("fields", Totals::function_names(),
                                       {std::string(window_start), std::string(window_end)});
  for (const Formulas::Term& term : formulas.terms) {
    if (term.text.ends_with("()") && !term.argument && term.name != "count" && !term.name.empty())
      options.fail("fields",
                   fmt::format("{0} needs a value, as in {1}(price)", term.text, term.name));
  }
  options.state_depends_on(Totals(formulas).meaning());
  return formulas;
}

api::MakeKeyed configure(StepOptions& options) {
  options.add_counter("counted");
  const Formulas formulas = read_fields(options);
  const auto size = options.duration("size");
  const auto slide = options.duration("slide");
  if (const auto gap = options.duration("gap")) {
    if (size || slide) options.fail("gap", R"(makes sessions, which have no "size" or "slide")");
    options.prefer_event_clock(/*only=*/true);
    options.state_depends_on("sessions");
    options.delays_events_by(*gap + 1);
    return [=](KeyedStore& store) { return std::make_unique<Sessions>(store, formulas, *gap); };
  }
  options.require_any({"size", "gap"});
  const api::Windows windows{size.value_or(1), slide.value_or(size.value_or(1))};
  if (size && windows.slide > windows.size)
    options.fail("slide", R"(is longer than "size", so some events would lie in no window)");
  if (windows.size / windows.slide > most_windows_per_event) {
    options.fail("slide", fmt::format("puts each event in more than {} windows; make it longer",
                                      most_windows_per_event));
  }
  windows.declare(options);
  return
      [=](KeyedStore& store) { return std::make_unique<FixedWindows>(store, formulas, windows); };
}

}  // namespace

StepType aggregate_step() {
  return api::keyed_step("aggregate", configure);
}

}  // namespace weir
