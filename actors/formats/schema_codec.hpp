#pragma once

#include <map>
#include <optional>
#include <string>

#include "config/endpoint_specs.hpp"
#include "config/schemas/schema.hpp"
#include "messages/event.hpp"

namespace weir {

/// Reads and writes the Avro or Protobuf values, or keys, of one source or sink. One thread at a
/// time uses it. While the registry gives no answer, a call throws RegistryDown.
class SchemaCodec {
 public:
  using Refusal = std::optional<Rejection>;
  enum class Part { value, key };

  explicit SchemaCodec(const SchemaSpec& spec, Part part = Part::value)
      : spec_(spec), part_(part) {}

  /// For a value, which must be an object. `table` is the same at every call.
  Refusal fill(std::string_view bytes, const FieldTable& table, Value* slots, Arena& arena);
  Refusal read(std::string_view bytes, Value& value, Arena& arena);

  /// `bytes` last until the next call. If the config `names_topic`, then a subject that is missing
  /// is no fault of the event, and halts the job.
  Refusal write(Value value, const std::string& topic, bool names_topic, std::string_view& bytes,
                Arena& arena);

  /// Makes `value` what it would be after a trip through the schema file.
  Refusal normalize(Value& value, Arena& arena);

  /// Whether what a source with this schema read can be written as it is.
  bool passes_on(const std::optional<SchemaSpec>& source) const;

 private:
  struct Known {
    int32_t id = 0;
    std::shared_ptr<const Schema> schema;
    std::unique_ptr<BoundSchema> bound;
  };

  /// Removes any frame, and calls use(known) with the record's schema.
  template <class Use>
  Refusal with_schema(std::string_view& bytes, Arena& arena, Use use);
  Refusal look_up(int32_t id, Arena& arena);

  const SchemaSpec& spec_;
  Part part_;
  std::map<int32_t, Known> by_id_;
  Known* last_ = nullptr;
  std::map<std::string, Known> by_topic_;
  std::string written_;
};

}  // namespace weir
