#include "actors/replay/way_back.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "messages/headers.hpp"
#include "messages/json_writer.hpp"
#include "messages/replay.hpp"

namespace weir {
namespace {

using Steps = std::set<size_t>;

class Search {
 public:
  Search(const JobPlan& plan, const FailedSteps& failed)
      : plan_(plan), failed_(failed), ahead_(plan.ports.size()), explodes_(plan.ports.size(), -1) {
    for (size_t index = plan.steps.size(); index-- > 0;) look_ahead(index);
  }

  WayBack from(std::string_view topic) {
    for (const auto& [name, recorded] : failed_) {
      if (std::ranges::count(plan_.steps, name, &Step::name) == 0)
        refuse("the job has no step {} any more", excerpt(name));
    }
    int sources = 0;
    for (const Step& step : plan_.steps) {
      if (!step.inputs.empty()) {
        visit(step);
      } else if (step.reads_topic(topic)) {
        ++sources;
        reach(step.ports, 0);
      }
    }
    if (sources != 1) refuse("{} sources read {}", sources, excerpt(topic));
    return way_;
  }

 private:
  template <class... Args>
  void refuse(fmt::format_string<Args...> format, Args&&... args) {
    if (way_.obstacle.empty()) way_.obstacle = fmt::format(format, std::forward<Args>(args)...);
  }

  Steps failures_after(const Step& step) const {
    Steps found;
    for (const PortId port : step.ports) found.insert(ahead_[port].begin(), ahead_[port].end());
    return found;
  }

  void look_ahead(size_t index) {
    const Step& step = plan_.steps[index];
    Steps found = failures_after(step);
    if (failed_.contains(step.name)) found.insert(index);
    for (const PortId port : step.inputs) {
      for (const size_t failure : found) {
        if (!ahead_[port].insert(failure).second)
          refuse("an event can reach step {} by two ways at once", plan_.steps[failure].name);
      }
    }
  }

  void reach(const std::vector<PortId>& ports, int explodes) {
    for (const PortId port : ports) explodes_[port] = explodes;
  }

  void visit(const Step& step) {
    const Steps failures = failures_after(step);
    const bool is_on_the_way = !failures.empty() || failed_.contains(step.name);
    bool is_completed = false;
    int explodes = -1;
    for (const PortId port : step.inputs) {
      if (explodes_[port] < 0) continue;
      // A port that leads to no failed step is one that the event has not taken before.
      if (is_on_the_way || ahead_[port].empty()) {
        explodes = std::max(explodes, explodes_[port]);
      } else {
        is_completed = true;
      }
    }
    if (!is_completed && explodes < 0) return;
    if ((is_completed || is_on_the_way) && !step.keying.keyed_sources.empty())
      refuse("step {} belongs to a later stage of the job", step.name);
    if (is_completed) {
      if (explodes >= 0) refuse("step {} takes both the failed branch and another", step.name);
      return append_header(way_.shortcuts, step.name, skipped_port);
    }
    if (failures.empty()) return reach(step.ports, explodes);
    if (std::holds_alternative<DedupSpec>(step.spec)) return pass_dedup(step, explodes);
    const bool is_explode = step.type == "explode";
    if (std::holds_alternative<OperatorSpec>(step.spec) && (!is_explode || explodes > 0))
      refuse("step {} would repeat what it emitted", step.name);
    reach(step.ports, explodes + (is_explode ? 1 : 0));
  }

  /// Where the verdict is known, it must not be reached anew.
  void pass_dedup(const Step& step, int explodes) {
    const Steps& after_out = ahead_[step.ports.front()];
    const bool is_recorded = std::ranges::any_of(
        after_out, [&](size_t failure) { return failed_.at(plan_.steps[failure].name); });
    if (!is_recorded && !after_out.empty()) {
      way_.judges_whole_record = way_.judges_whole_record || explodes == 0;
      return reach(step.ports, explodes);
    }
    const PortId port =
        *std::ranges::find_if(step.ports, [&](PortId each) { return !ahead_[each].empty(); });
    append_header(way_.shortcuts, step.name, plan_.ports[port].name);
    reach({port}, explodes);
  }

  const JobPlan& plan_;
  const FailedSteps& failed_;
  // For each port:
  std::vector<Steps> ahead_;  ///< The failed steps that it leads to.
  std::vector<int>
      explodes_;  ///< How many the event passes on its way there; -1 if it cannot come.
  WayBack way_;
};

}  // namespace

WayBack find_way_back(const JobPlan& plan, std::string_view topic, const FailedSteps& failed) {
  return Search(plan, failed).from(topic);
}

}  // namespace weir
