#pragma once

#include <map>
#include <optional>
#include <vector>

#include "actors/formats/key_reader.hpp"
#include "actors/formats/schema_codec.hpp"
#include "actors/steps/csv_parser.hpp"
#include "config/plan.hpp"
#include "messages/json_reader.hpp"

namespace weir {

/// Fills an event's field slots from its payload, as the step that wrote the payload means it.
class FieldReader {
 public:
  explicit FieldReader(const JobPlan& plan);

  /// Sets `event.fields`, or says why the payload or the key is refused. Throws RegistryDown.
  std::optional<Rejection> read(Event& event, Arena& arena);

 private:
  std::optional<Rejection> read_payload(Format format, const Event& event, Value* slots,
                                        Arena& arena);
  std::optional<Rejection> read_json(const Event& event, Value* slots, Arena& arena);
  std::optional<Rejection> read_csv(const Event& event, Value* slots, Arena& arena);

  const JobPlan& plan_;
  JsonReader json_;
  std::map<uint32_t, CsvParser> csv_;       ///< By source step.
  std::map<uint32_t, SchemaCodec> codecs_;  ///< The same.
  KeyReader keys_;
  bool tracks_types_;
};

/// Whether the event's payload is a JSON object, rather than another format or a tombstone.
bool holds_json(const JobPlan& plan, const Event& event);
bool holds_csv(const JobPlan& plan, const Event& event);
/// Whether it is Avro or Protobuf.
bool holds_binary(const JobPlan& plan, const Event& event);

}  // namespace weir
