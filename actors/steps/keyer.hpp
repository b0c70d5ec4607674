#pragma once

#include <map>
#include <vector>

#include "actors/steps/operator.hpp"
#include "messages/text_buffer.hpp"

namespace weir {

/// Works out the key, side and time of the events that are bound for one keyed step.
class Keyer {
 public:
  explicit Keyer(const Step& step) : step_(step) {}

  /// Copies of the step's input events, in order. One whose key or time fails has a rejection.
  Events key_events(Batch& batch);

  /// The latest time among those events in this range.
  Millis latest(const Range* range) const;

 private:
  void attach_key(const Keying::Side& side, Event& event, Arena& arena);
  void attach_time(const Expression& expression, Event& event, Timing& timing, Batch& batch) const;

  const Step& step_;
  std::vector<Event*> merged_;
  std::vector<Event*> keyed_;
  std::map<const Range*, Millis> latest_;
  TextBuffer key_;
};

}  // namespace weir
