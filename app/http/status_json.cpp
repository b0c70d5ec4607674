#include "app/http/status_json.hpp"

#include "actors/monitor/json.hpp"
#include "actors/monitor/recent_events.hpp"
#include "app/job_graph.hpp"

namespace weir {
namespace {

using Items = std::vector<std::string>;

std::string number_or_null(std::optional<int64_t> number) {
  return number ? fmt::to_string(*number) : "null";
}

template <class Number>
std::string numbers_json(const std::map<std::string, Number>& numbers) {
  JsonFields fields;
  for (const auto& [name, number] : numbers) fields.emplace_back(name, fmt::to_string(number));
  return json_object(fields);
}

std::string events_json(const std::vector<RecentEvent>& events) {
  Items items;
  for (const RecentEvent& event : events) {
    JsonFields fields{{"time", fmt::to_string(event.time)}, {"step", json_text(event.step)}};
    if (!event.reason.empty()) {
      fields.emplace_back("reason", json_text(event.reason));
      fields.emplace_back("message", json_text(event.message));
    }
    fields.emplace_back("value", json_text(event.value));
    items.push_back(json_object(fields));
  }
  return json_array(items);
}

template <class Number>
void add_figures(StepFigures<Number>& sums, const StepFigures<Number>& more) {
  for (const auto& [step, figures] : more) {
    for (const auto& [name, number] : figures) sums[step][name] += number;
  }
}

/// What a glance should tell: the figures of sources, sinks and dedups.
template <class Number>
std::string overall_json(const JobPlan& plan, StepFigures<Number>& figures) {
  std::map<std::string, Number> sums{{"read", 0}, {"written", 0}, {"judged", 0}, {"duplicates", 0}};
  for (const Step& step : plan.steps) {
    auto& own = figures[step.name];
    sums["dead-letters"] += own["dead-letter"];
    if (std::holds_alternative<SourceSpec>(step.spec)) sums["read"] += own["in"];
    if (std::holds_alternative<SinkSpec>(step.spec)) sums["written"] += own["out"];
    if (!std::holds_alternative<DedupSpec>(step.spec)) continue;
    sums["judged"] += own["in"];
    sums["duplicates"] += own["duplicates"];
  }
  return numbers_json(sums);
}

class JobView {
 public:
  explicit JobView(const JobPlan& plan) : plan_(plan) {}

  void add_stage(Inspector& inspector, const Job& stage) {
    // The ends come first, or what arrives between the two looks would count as lag.
    const auto ends = inspector.input_ends(stage);
    std::map<ShardId, std::string> shards;
    std::optional<int64_t> worst_lag;
    for (const auto& [address, report] : inspector.reports(stage)) {
      add_report(stage, address, report);
      for (const auto& [id, shard] : report.shards) {
        std::optional<int64_t> lag;
        for (const auto& end : ends.value_or(Positions{}))
          lag = lag.value_or(0) + lag_in(end, shard.next);
        worst_lag = std::max(worst_lag, lag);
        shards[id] = json_object({{"stage", json_text(stage.plan.stage)},
                                  {"shard", fmt::to_string(id)},
                                  {"node", json_text(address)},
                                  {"lag", number_or_null(lag)},
                                  {"keys", fmt::to_string(shard.keys)},
                                  {"bytes", fmt::to_string(shard.bytes)}});
      }
    }
    for (const auto& [id, shard] : shards) shards_.push_back(shard);
    if (worst_lag) lag_ = lag_.value_or(0) + *worst_lag;
  }

  std::string json() {
    Items steps;
    for (const Step& step : plan_.steps) steps.push_back(step_json(step));
    return json_object({{"state", json_text(sum_.state)},
                        {"group-id", json_text(plan_.group_id)},
                        {"lag", number_or_null(lag_)},
                        {"totals", overall_json(plan_, sum_.totals)},
                        {"rates", overall_json(plan_, sum_.rates)},
                        {"steps", json_array(steps)},
                        {"nodes", json_array(nodes_)},
                        {"shards", json_array(shards_)},
                        {"dead-letters", events_json(sum_.dead_letters)}});
  }

 private:
  void add_report(const Job& stage, const std::string& address, const Report& report) {
    if (sum_.state == "running")
      sum_.state = report.state == "unreachable" ? "stalled" : report.state;
    add_figures(sum_.totals, report.totals);
    add_figures(sum_.rates, report.rates);
    keep_newest(sum_.dead_letters, report.dead_letters);
    for (const auto& [step, events] : report.side_outputs)
      keep_newest(sum_.side_outputs[step], events);
    nodes_.push_back(json_object({{"stage", json_text(stage.plan.stage)},
                                  {"address", json_text(address)},
                                  {"state", json_text(report.state)},
                                  {"trouble", json_text(report.trouble)},
                                  {"shards", fmt::to_string(report.shards.size())},
                                  {"back-pressure", fmt::to_string(report.back_pressure)}}));
  }

  std::string step_json(const Step& step) {
    Items inputs;
    for (const PortId id : step.inputs) {
      const Port& port = plan_.ports[id];
      inputs.push_back(json_object(
          {{"step", json_text(plan_.steps[port.step].name)}, {"port", json_text(port.name)}}));
    }
    JsonFields fields{{"name", json_text(step.name)},
                      {"type", json_text(step.type)},
                      {"detail", json_text(step_detail(step))},
                      {"inputs", json_array(inputs)},
                      {"totals", numbers_json(sum_.totals[step.name])},
                      {"rates", numbers_json(sum_.rates[step.name])}};
    if (std::holds_alternative<DedupSpec>(step.spec))
      fields.emplace_back("key-parts", fmt::to_string(step.keying.sides.front().key.size()));
    if (is_side_output(step))
      fields.emplace_back("latest", events_json(sum_.side_outputs[step.name]));
    return json_object(fields);
  }

  const JobPlan& plan_;
  Report sum_{.state = "running"};
  std::optional<int64_t> lag_;
  Items nodes_;
  Items shards_;
};

}  // namespace

std::string status_json(Inspector& inspector) {
  std::map<std::string, JobView> views;
  for (const Job& stage : inspector.jobs())
    views.try_emplace(stage.plan.name, stage.plan).first->second.add_stage(inspector, stage);
  JsonFields jobs;
  for (auto& [name, view] : views) jobs.emplace_back(name, view.json());
  return json_object({{"version", json_text(WEIR_VERSION)},
                      {"node", json_text(inspector.address())},
                      {"jobs", json_object(jobs)}});
}

}  // namespace weir
