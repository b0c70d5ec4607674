#pragma once

#include "actors/steps/field_reader.hpp"
#include "actors/steps/operator.hpp"

namespace weir {

/// A source step: makes events of the batch's records that come from its topics or files.
class Decoder final : public StepOperator {
 public:
  Decoder(const JobPlan& plan, const Step& step);

 private:
  void process(Events none, Batch& batch) override;
  void decode(const Record& record, Batch& batch);
  std::optional<Rejection> read(Event& event, Arena& arena);

  const SourceSpec& spec_;
  FieldReader fields_;
  std::optional<SchemaCodec> shape_;  ///< Of binary records that are spelled as JSON.
};

}  // namespace weir
