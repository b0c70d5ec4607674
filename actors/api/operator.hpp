#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "config/step_options.hpp"
#include "messages/event.hpp"
#include "state/states.hpp"

// The API for writing a step in C++. weir's own joins, explode and aggregate are built on it.
//
// Each shard has its own instance of an operator, which one thread at a time calls. What it emits,
// stores and schedules is committed together with the input, exactly once. Events, values and views
// last until the call returns. An exception makes a dead letter of the event or timer at hand.

namespace weir::api {

/// A port's number: `out`, or one from StepOptions::add_port.
using Port = size_t;
inline constexpr Port out = 0;

/// Thrown to choose the reason of the dead letter. That is a short, stable code.
struct Refusal : std::runtime_error {
  Refusal(std::string_view code, const std::string& message)
      : std::runtime_error(message), reason(code) {}

  std::string_view reason;  ///< A literal.
};

inline Refusal wrong_type(const std::string& expression, std::string_view wanted, Value got) {
  return {"expression-failed", expression + ": expected " + std::string(wanted) +
                                   ", got this type: " + std::string(got.type_name())};
}

/// `terms` has a value for each of Formulas::terms. A failure is a value of Kind::error.
inline Value evaluate(const Formulas::Field& field, std::span<const Value> terms, Arena& arena) {
  return field.formula.evaluate({.fields = terms.data()}, arena);
}

/// Whether `part` is a view of some of `whole`.
inline bool lies_within(std::string_view part, std::string_view whole) {
  constexpr std::less_equal<> not_after;
  return not_after(whole.data(), part.data()) &&
         not_after(part.data() + part.size(), whole.data() + whole.size());
}

/// What any operator can do.
class Output {
 public:
  /// Throws if the expression fails on this event.
  virtual Value evaluate(const Expression& expression, const Event& event) = 0;
  /// The event as JSON, with declared fields in their types: an object, or for a raw source a
  /// string, or for a tombstone null. Throws if raw bytes are not text.
  virtual std::string_view json(const Event& event) = 0;
  /// The event with what StepOptions::meta read. Throws if an expression fails.
  virtual Event attach_meta(std::span<const MetaDefinition> meta, const Event& event) = 0;
  /// Memory that lasts as long as the events that the call emits.
  virtual Arena& arena() = 0;

  /// Passes an event on as it is.
  virtual void emit(Port port, const Event& event) = 0;
  /// The same, with a JSON object as its new payload. If a later step cannot read that, it becomes
  /// a dead letter.
  virtual void emit(Port port, const Event& event, std::string_view json) = 0;
  /// `reason` is a short, stable code.
  virtual void dead_letter(const Event& event, std::string_view reason,
                           std::string_view message) = 0;

 protected:
  ~Output() = default;
};

/// What a keyed operator can do besides. Its states and timers are those of the current key.
class Context : public Output {
 public:
  /// The current key as JSON: its one part, or a list of them.
  virtual std::string_view key_json() = 0;
  virtual Value key_part(size_t index) = 0;

  /// The step's clock, as its `clock` option chooses.
  virtual TimeDomain clock() const = 0;
  /// Processing time.
  virtual Millis now() const = 0;
  /// The event's `time`, or with no such option now(). In on_timer, the timer's time.
  virtual Millis time() const = 0;
  /// On the event clock, no event before this time will be passed to the operator any more.
  virtual Millis watermark() const = 0;
  /// The input has ended, and all pending timers are firing. A timer that repeats must stop.
  virtual bool is_ending() const = 0;

  /// A processing timer fires once every input is read to where it ended at `time`; an event timer
  /// once the watermark has reached `time`, and so after every event before `time`.
  virtual void set_timer(TimeDomain domain, Millis time) = 0;
  virtual void cancel_timer(TimeDomain domain, Millis time) = 0;

  /// Emits a record of its own: a JSON object with the current key as its key, and no headers.
  virtual void emit_new(Port port, std::string_view json, Millis timestamp) = 0;

  /// Whether no step reads the port, and what leaves on it is only counted.
  virtual bool drops(Port port) const = 0;
  /// For such a port: counts records without their having to be built.
  virtual void count_dropped(Port port, size_t records) = 0;

  /// All of an event as bytes to keep in state: payload, meta, record key, headers and origin.
  std::string_view pack(const Event& event) { return pack_with(event, {}); }
  /// The same, ending in `note` as it is. `unpack` passes over that.
  virtual std::string_view pack_with(const Event& event, std::string_view note) = 0;
  virtual const Event& unpack(std::string_view packed) = 0;

  /// Adds to a figure from StepOptions::add_counter.
  virtual void count(size_t counter, int64_t change) = 0;

 protected:
  ~Context() = default;
};

/// It may run before the shards, where it is replicated and may see a record again. So its output
/// must depend on the event alone.
class StatelessOperator {
 public:
  virtual ~StatelessOperator() = default;
  virtual void on_event(const Event& event, Output& output) = 0;
};

/// Events with no key or no time, and late ones, never reach it.
class KeyedOperator {
 public:
  virtual ~KeyedOperator() = default;
  virtual void on_event(const Event& event, Context& context) = 0;
  virtual void on_timer(TimeDomain /*domain*/, Context& /*context*/) {}
};

enum class Side : uint8_t { left, right };

class TwoInputOperator {
 public:
  virtual ~TwoInputOperator() = default;
  virtual void on_event(Side side, const Event& event, Context& context) = 0;
  virtual void on_timer(TimeDomain /*domain*/, Context& /*context*/) {}
};

using MakeStateless = std::function<std::unique_ptr<StatelessOperator>()>;
using MakeKeyed = std::function<std::unique_ptr<KeyedOperator>(KeyedStore&)>;
using MakeTwoInput = std::function<std::unique_ptr<TwoInputOperator>(KeyedStore&)>;

// Step types, to pass to weir::run_program. `configure` runs once for each step of that type.

inline StepType stateless_step(std::string name,
                               std::function<MakeStateless(StepOptions&)> configure,
                               uint32_t version = 1) {
  return {std::move(name), StepType::Inputs::unkeyed, version, std::move(configure)};
}

/// weir reads `key`, `time`, `clock` and `state`, and adds the port `late`.
inline StepType keyed_step(std::string name, std::function<MakeKeyed(StepOptions&)> configure,
                           uint32_t version = 1) {
  return {std::move(name), StepType::Inputs::keyed, version, std::move(configure)};
}

/// The same, with `left` and `right`, and `left-key`, `right-time` and so on where they differ.
inline StepType two_input_step(std::string name,
                               std::function<MakeTwoInput(StepOptions&)> configure,
                               uint32_t version = 1) {
  return {std::move(name), StepType::Inputs::two, version, std::move(configure)};
}

}  // namespace weir::api
