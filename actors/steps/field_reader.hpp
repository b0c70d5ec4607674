#pragma once

#include <optional>
#include <vector>

#include "config/plan.hpp"
#include "messages/json_reader.hpp"

namespace weir {

/// Fills an event's field slots from its payload, as the step that wrote the payload means it.
class FieldReader {
 public:
  explicit FieldReader(const JobPlan& plan);

  /// Sets `event.fields`, or says why the payload is refused.
  std::optional<Rejection> read(Event& event, Arena& arena);

 private:
  const JobPlan& plan_;
  JsonReader json_;
  bool tracks_types_;
};

/// Whether the event's payload is a JSON object, rather than raw bytes or a tombstone.
bool holds_json(const JobPlan& plan, const Event& event);

}  // namespace weir
