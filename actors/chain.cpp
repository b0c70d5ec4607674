#include "actors/chain.hpp"

#include <algorithm>

#include <caf/send.hpp>

#include "actors/monitor/monitor.hpp"
#include "actors/shell.hpp"
#include "actors/steps/dead_letters.hpp"
#include "actors/steps/factory.hpp"
#include "actors/steps/links.hpp"
#include "actors/steps/slicer.hpp"

namespace weir {
namespace {

using OperatorPtr = std::unique_ptr<Operator>;
using MakeOperator = std::function<OperatorPtr()>;

struct Hosted {
  MakeOperator make;  ///< Kept, since it holds the run that the operator uses.
  OperatorPtr made;
};

class StepBody {
 public:
  using Handle = StepActor;

  StepBody(Handle::pointer self, const StepActor& owner, std::shared_ptr<Hosted> hosted,
           const Step* step, Monitor* monitor)
      : hosted_(std::move(hosted)), step_(step), monitor_(monitor) {
    self->link_to(owner);
    hosted_->made = hosted_->make();
  }

  Handle::behavior_type behavior() {
    return {[this](Visit<Batch>& visit) {
              hosted_->made->process(*visit.cargo);
              if (step_ != nullptr) monitor_->observe(*step_, *visit.cargo);
              move_on(std::move(visit));
            },
            [this](Visit<Cut>& visit) {
              hosted_->made->cut(*visit.cargo);
              move_on(std::move(visit));
            },
            [this](Visit<KeyQuestion>& visit) {
              hosted_->made->answer(*visit.cargo);
              move_on(std::move(visit));
            }};
  }

 private:
  std::shared_ptr<Hosted> hosted_;
  const Step* step_;
  Monitor* monitor_;
};

void add_stop(Chain& chain, MakeOperator make, Chain::Stop stop, Monitor* monitor = nullptr) {
  auto hosted = std::make_shared<Hosted>(Hosted{std::move(make)});
  stop.hosted = hosted;
  stop.actor = chain.owner.home_system().spawn<Shell<StepBody>>(chain.owner, std::move(hosted),
                                                                stop.step, monitor);
  chain.stops.push_back(std::move(stop));
}

/// The operators keep `run`, since `setting` points into it.
void add_steps(Chain& chain, const Job& job, std::span<const Step> steps,
               const ShardSetting& setting, const std::shared_ptr<Run>& run) {
  const JobPlan& plan = job.plan;
  for (const Step& step : steps) {
    if (step.elsewhere) continue;
    const auto inputs = ports_read_by(step);
    add_stop(
        chain, [&plan, &step, setting, run] { return make_operator(plan, step, setting); },
        {.step = &step,
         .inputs{inputs.begin(), inputs.end()},
         .holds_events = step.holds_state(),
         .is_timed = step.is_timed()},
        job.monitor.get());
  }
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
  auto chain = std::make_shared<Chain>(Chain{.owner = owner});
  if (!plan.links_in.empty())
    add_stop(*chain, [&plan] { return std::make_unique<LinkReader>(plan); }, {});
  add_steps(*chain, job, std::span(plan.steps).first(plan.route_steps), {}, nullptr);
  add_stop(*chain, [&plan] { return std::make_unique<Slicer>(plan); }, {});
  return chain;
}

std::shared_ptr<const Chain> spawn_shard_steps(const StepActor& owner, const Job& job,
                                               const std::shared_ptr<Run>& run, ShardId shard,
                                               const Head& head, size_t local_shards) {
  const JobPlan& plan = job.plan;
  const ShardSetting setting{.shard = shard,
                             .head = head,
                             .topics = &run->topics(),
                             .state = &run->state(),
                             .memory = job.step_memory(local_shards),
                             .now = job.clock(),
                             .awaits_new_input = !job.until_end,
                             .has_changelog = run->has_changelog()};
  auto chain = std::make_shared<Chain>(Chain{.owner = owner});
  add_steps(*chain, job, std::span(plan.steps).subspan(plan.route_steps), setting, run);
  for (const Link& link : plan.links_out) {
    add_stop(
        *chain,
        [&plan, &link, setting, run] { return std::make_unique<LinkWriter>(plan, link, setting); },
        {});
  }
  std::vector<PortId> dead_letters;
  for (const Step& step : plan.steps) dead_letters.push_back(step.dead_letter);
  add_stop(*chain, [&plan, run] { return std::make_unique<DeadLetters>(plan, run->topics()); },
           {.inputs = dead_letters});
  return chain;
}

void move_on(Visit<Batch> visit) {
  const Batch& batch = *visit.cargo;
  const auto has_work = [&](const Chain::Stop& stop) {
    return stop.inputs.empty() || (batch.repeat ? stop.holds_events : stop.is_timed) ||
           std::ranges::any_of(stop.inputs,
                               [&](PortId port) { return !batch.ports[port].empty(); });
  };
  size_t stop = visit.next_stop;
  while (stop < visit.chain->stops.size() && !has_work(visit.chain->stops[stop])) ++stop;
  send_to_stop(stop, std::move(visit));
}

void move_on(Visit<KeyQuestion> visit) {
  const auto& stops = visit.chain->stops;
  size_t stop = visit.next_stop;
  while (stop < stops.size() &&
         (stops[stop].step == nullptr || stops[stop].step->name != visit.cargo->step))
    ++stop;
  send_to_stop(stop, std::move(visit));
}

void move_on(Visit<Cut> visit) {
  const size_t stop = visit.next_stop;
  send_to_stop(stop, std::move(visit));
}

}  // namespace weir
