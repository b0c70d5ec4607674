#include "actors/chain.hpp"

#include <algorithm>

#include <boost/hana/functional/overload.hpp>
#include <caf/send.hpp>

#include "actors/shell.hpp"
#include "actors/steps/dead_letters.hpp"
#include "actors/steps/decoder.hpp"
#include "actors/steps/dedup.hpp"
#include "actors/steps/mapper.hpp"
#include "actors/steps/sink.hpp"
#include "actors/steps/slicer.hpp"
#include "actors/steps/splitter.hpp"

namespace weir {
namespace {

using OperatorPtr = std::unique_ptr<Operator>;
using MakeOperator = std::function<OperatorPtr()>;

class StepBody {
 public:
  using Handle = StepActor;

  /// `make` is kept, since it holds the run that the operator uses.
  StepBody(Handle::pointer self, const StepActor& owner, MakeOperator make)
      : make_(std::move(make)) {
    self->link_to(owner);
    operator_ = make_();
  }

  Handle::behavior_type behavior() {
    return {[this](Visit<Batch>& visit) {
              operator_->process(*visit.cargo);
              move_on(std::move(visit));
            },
            [this](Visit<Cut>& visit) {
              operator_->cut(*visit.cargo);
              move_on(std::move(visit));
            }};
  }

 private:
  MakeOperator make_;
  OperatorPtr operator_;
};

/// What only steps in a shard need.
struct ShardSetting {
  std::shared_ptr<Run> run;
  ShardId shard = 0;
  Head head;
  size_t memory = 0;
};

OperatorPtr make_operator(const JobPlan& plan, const Step& step, const ShardSetting& in) {
  const auto make = boost::hana::overload(
      [&](const SourceSpec&) -> OperatorPtr { return std::make_unique<Decoder>(plan, step); },
      [&](const FilterSpec& spec) -> OperatorPtr {
        return std::make_unique<Splitter>(plan, step, spec);
      },
      [&](const SplitSpec& spec) -> OperatorPtr {
        return std::make_unique<Splitter>(plan, step, spec);
      },
      [&](const MapSpec&) -> OperatorPtr { return std::make_unique<Mapper>(plan, step); },
      [&](const SinkSpec&) -> OperatorPtr {
        return std::make_unique<Sink>(plan, step, in.run->topics());
      },
      [&](const DedupSpec&) -> OperatorPtr {
        const StateSpace space{step.name, in.head.keyed_steps.at(step.name).epoch};
        return std::make_unique<Dedup>(plan, step, in.run->state().reader(in.shard, space),
                                       in.head.seed, in.memory);
      });
  return std::visit(make, step.spec);
}

void add_stop(Chain& chain, MakeOperator make, std::span<const PortId> inputs, bool holds_events) {
  const auto actor = chain.owner.home_system().spawn<Shell<StepBody>>(chain.owner, std::move(make));
  chain.stops.push_back({actor, {inputs.begin(), inputs.end()}, holds_events});
}

std::shared_ptr<Chain> spawn_steps(const StepActor& owner, const JobPlan& plan,
                                   std::span<const Step> steps, const ShardSetting& setting) {
  auto chain = std::make_shared<Chain>(Chain{.owner = owner});
  for (const Step& step : steps) {
    add_stop(
        *chain, [&plan, &step, setting] { return make_operator(plan, step, setting); },
        ports_read_by(step), step.inlet.has_value());
  }
  return chain;
}

template <class Cargo>
void send_to_stop(size_t stop, Visit<Cargo>&& visit) {
  const auto chain = visit.chain;
  visit.next_stop = stop + 1;
  caf::anon_send(stop < chain->stops.size() ? chain->stops[stop].actor : chain->owner,
                 std::move(visit));
}

}  // namespace

std::shared_ptr<const Chain> spawn_route(const StepActor& owner, const Job& job) {
  const JobPlan& plan = job.plan;
  auto chain = spawn_steps(owner, plan, std::span(plan.steps).first(plan.route_steps), {});
  add_stop(
      *chain, [&plan] { return std::make_unique<Slicer>(plan); }, {}, false);
  return chain;
}

std::shared_ptr<const Chain> spawn_shard_steps(const StepActor& owner, const Job& job,
                                               const std::shared_ptr<Run>& run, ShardId shard,
                                               const Head& head, size_t memory_per_keyed_step) {
  const JobPlan& plan = job.plan;
  auto chain = spawn_steps(owner, plan, std::span(plan.steps).subspan(plan.route_steps),
                           {run, shard, head, memory_per_keyed_step});
  std::vector<PortId> dead_letters;
  for (const Step& step : plan.steps) dead_letters.push_back(step.dead_letter);
  add_stop(
      *chain, [&plan, run] { return std::make_unique<DeadLetters>(plan, run->topics()); },
      dead_letters, false);
  return chain;
}

void move_on(Visit<Batch> visit) {
  const Batch& batch = *visit.cargo;
  const auto has_work = [&](const Chain::Stop& stop) {
    return stop.inputs.empty() || (batch.repeat && stop.holds_events) ||
           std::ranges::any_of(stop.inputs,
                               [&](PortId port) { return !batch.ports[port].empty(); });
  };
  size_t stop = visit.next_stop;
  while (stop < visit.chain->stops.size() && !has_work(visit.chain->stops[stop])) ++stop;
  send_to_stop(stop, std::move(visit));
}

void move_on(Visit<Cut> visit) {
  const size_t stop = visit.next_stop;
  send_to_stop(stop, std::move(visit));
}

}  // namespace weir
