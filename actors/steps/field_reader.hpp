#pragma once

#include <map>
#include <optional>
#include <vector>

#include "actors/steps/csv_parser.hpp"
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
  struct Csv {
    CsvParser parser;
    std::vector<Slot> slots;  ///< Of the columns.
  };

  std::optional<Rejection> read_json(const Event& event, Value* slots, Arena& arena);
  std::optional<Rejection> read_csv(const Event& event, Value* slots, Arena& arena);

  const JobPlan& plan_;
  JsonReader json_;
  std::map<uint32_t, Csv> csv_;  ///< By source step.
  bool tracks_types_;
};

/// Whether the event's payload is a JSON object, rather than CSV, raw bytes or a tombstone.
bool holds_json(const JobPlan& plan, const Event& event);
bool holds_csv(const JobPlan& plan, const Event& event);

}  // namespace weir
