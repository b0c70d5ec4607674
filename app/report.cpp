#include "app/report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/monitor/json.hpp"

namespace weir {

std::string summary_json(const Jobs& jobs) {
  JsonFields job_fields;
  for (const auto& [plan, ledger] : ledgers_of(jobs)) {
    JsonFields steps;
    for (const StepTotals& totals : ledger) {
      JsonFields counts{{"in", fmt::to_string(totals.in)}};
      for (const auto* figures : {&totals.ports, &totals.counters}) {
        for (const auto& [name, count] : *figures) counts.emplace_back(name, fmt::to_string(count));
      }
      steps.emplace_back(totals.step, json_object(counts));
    }
    job_fields.emplace_back(plan->name, json_object({{"steps", json_object(steps)}}));
  }
  return json_object({{"jobs", json_object(job_fields)}}) + '\n';
}

std::string ledger_table(const Jobs& jobs) {
  std::string table;
  for (const auto& [plan, ledger] : ledgers_of(jobs)) {
    size_t width = plan->name.size();
    for (const Step& step : plan->steps) width = std::max(width, step.name.size() + 2);
    const auto add_row = [&](const auto& name, const auto& in, const auto& out, const auto& dead,
                             const std::string& ports) {
      table += fmt::format("{:<{}} {:>11} {:>11} {:>12}{}\n", name, width, in, out, dead, ports);
    };
    add_row(plan->name, "in", "out", "dead-letter", "  other ports");
    for (const StepTotals& totals : ledger) {
      std::string others;
      for (size_t port = 1; port + 1 < totals.ports.size(); ++port) {
        others += fmt::format("  {}={}", totals.ports[port].first, totals.ports[port].second);
      }
      for (const auto& [name, count] : totals.counters)
        others += fmt::format("  {}={}", name, count);
      add_row("  " + totals.step, totals.in, totals.ports.front().second,
              totals.ports.back().second, others);
    }
  }
  return table;
}

std::string progress_line(const Jobs& jobs) {
  int64_t read = 0;
  int64_t written = 0;
  int64_t dead = 0;
  for (const auto& [plan, ledger] : ledgers_of(jobs)) {
    for (size_t index = 0; index < ledger.size(); ++index) {
      const StepSpec& spec = plan->steps[index].spec;
      if (std::holds_alternative<SourceSpec>(spec)) read += ledger[index].in;
      if (std::holds_alternative<SinkSpec>(spec)) written += ledger[index].ports.front().second;
      dead += ledger[index].ports.back().second;
    }
  }
  return fmt::format("{} read, {} written, {} dead letters", read, written, dead);
}

}  // namespace weir
