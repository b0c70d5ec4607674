#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/steps/field_reader.hpp"
#include "actors/steps/operator.hpp"
#include "messages/text_buffer.hpp"

namespace weir {

/// Gives `out` the meta of `in`, and what `definitions` make of `in`.
std::optional<Rejection> attach_meta(const JobPlan& plan,
                                     std::span<const MetaDefinition> definitions, const Event& in,
                                     Event& out, Arena& arena);

/// A map step: writes a new JSON payload, attaches meta, or both.
class Mapper final : public StepOperator {
 public:
  Mapper(const JobPlan& plan, const Step& step);

 private:
  using Refusal = std::optional<Rejection>;

  void process(Events events, Batch& batch) override;
  Refusal rewrite(const Event& in, Event& out, Arena& arena);
  Refusal write_kept_fields(const Event& in, Arena& arena);
  Refusal write_field(size_t field, const Event& in, Arena& arena);

  const MapSpec& spec_;
  FieldReader fields_;
  FieldTable dropped_;
  FieldTable replaced_;              ///< Slot N is field N.
  std::vector<std::string> labels_;  ///< `,"name":` for each field.
  std::vector<bool> written_;        ///< Fields that took the place of a kept one.
  TextBuffer json_;
};

}  // namespace weir
