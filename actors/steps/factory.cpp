#include "actors/steps/factory.hpp"

#include <boost/hana/functional/overload.hpp>

#include "actors/steps/decoder.hpp"
#include "actors/steps/dedup.hpp"
#include "actors/steps/mapper.hpp"
#include "actors/steps/operator_hosts.hpp"
#include "actors/steps/sink.hpp"
#include "actors/steps/splitter.hpp"

namespace weir {

std::unique_ptr<Operator> make_operator(const JobPlan& plan, const Step& step,
                                        const ShardSetting& setting) {
  using Made = std::unique_ptr<Operator>;
  using std::make_unique;
  return std::visit(
      boost::hana::overload(
          [&](const SourceSpec&) -> Made { return make_unique<Decoder>(plan, step); },
          [&](const FilterSpec& spec) -> Made { return make_unique<Splitter>(plan, step, spec); },
          [&](const SplitSpec& spec) -> Made { return make_unique<Splitter>(plan, step, spec); },
          [&](const MapSpec&) -> Made { return make_unique<Mapper>(plan, step); },
          [&](const SinkSpec&) -> Made { return make_unique<Sink>(plan, step, *setting.topics); },
          [&](const DedupSpec&) -> Made { return make_unique<Dedup>(plan, step, setting); },
          [&](const OperatorSpec&) { return host_operator(plan, step, setting); }),
      step.spec);
}

}  // namespace weir
