#pragma once

#include <stdexcept>

#include "actors/api/operator.hpp"
#include "actors/steps/event_json.hpp"
#include "actors/steps/field_reader.hpp"
#include "actors/steps/mapper.hpp"
#include "actors/steps/operator.hpp"
#include "messages/failure.hpp"
#include "state/errors.hpp"

namespace weir {

/// The operator API's Output, on top of a step. `Host` is a StepOperator, and `Interface` is
/// api::Output or extends it.
template <class Host, class Interface>
class StepOutput : public Host, public Interface {
 public:
  template <class... Args>
  StepOutput(const JobPlan& plan, const Step& step, const Args&... args)
      : Host(plan, step, args...), fields_(plan) {}

  Value evaluate(const Expression& expression, const Event& event) final {
    const Value value = expression.evaluate(event, arena());
    if (value.is(Kind::error)) throw Refused{expression_failed(expression, value, {}, arena())};
    return value;
  }

  std::string_view json(const Event& event) final {
    text_.clear();
    if (!append_event_json(text_, this->plan(), event, arena())) {
      throw Refused{{"unwritable", "the value is not UTF-8 text"}};
    }
    return text_.view() == event.value ? event.value : arena().copy(text_.view());
  }

  Event attach_meta(std::span<const MetaDefinition> meta, const Event& event) final {
    Event changed = event;
    if (const auto why = weir::attach_meta(this->plan(), meta, event, changed, arena()))
      throw Refused{*why};
    return changed;
  }

  Arena& arena() final { return batch_->arena; }

  void emit(api::Port port, const Event& event) final { put(port, event); }

  void emit(api::Port port, const Event& event, std::string_view json) final {
    Event changed = event;
    // A payload that starts where the record's value does counts as that value.
    const std::string_view original = event.record->value;
    const bool lasts = api::lies_within(json, original) && json.data() != original.data();
    changed.value = lasts ? json : arena().copy(json);
    emit_as_author(port, changed);
  }

  void dead_letter(const Event& event, std::string_view reason, std::string_view message) final {
    Host::dead_letter(*batch_, event, {arena().copy(reason), arena().copy(message)});
  }

 protected:
  struct Refused {
    Rejection why;
  };

  /// Runs the user's code. Returns why it failed, unless that is no fault of the event.
  template <class Call>
  std::optional<Rejection> guarded(Call call) {
    try {
      call();
      return std::nullopt;
    } catch (const Refused& refused) {
      return refused.why;
    } catch (const api::Refusal& refusal) {
      return Rejection{refusal.reason, arena().copy(refusal.what())};
    } catch (const StateError&) {
      throw;
    } catch (const Failure&) {
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      return Rejection{"operator-failed", arena().copy(error.what())};
    }
  }

  void emit_as_author(api::Port port, Event event) {
    event.author = this->index();
    event.retyped = false;
    if (this->step().fields_read_later) {
      // Not an exception, which would leave the operator's state half changed.
      if (const auto refusal = fields_.read(event, arena()))
        return Host::dead_letter(*batch_, event, *refusal);
    }
    put(port, event);
  }

  Batch* batch_ = nullptr;  ///< The one being processed.
  uint32_t order_ = 0;      ///< That of the event being handled.
  size_t emitted_bytes_ = 0;

 private:
  void put(api::Port port, const Event& event) {
    if (port >= this->step().ports.size()) throw std::out_of_range("the step has no such port");
    Event* copy = arena().make(event);
    copy->order = order_;
    emitted_bytes_ += event.value.size();
    Host::emit(*batch_, port, copy);
  }

  FieldReader fields_;
  TextBuffer text_;
};

}  // namespace weir
