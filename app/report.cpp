#include "app/report.hpp"

#include <algorithm>

#include <fmt/ranges.h>

namespace weir {

// Names of jobs, steps and ports hold nothing that JSON would escape.
std::string summary_json(const Jobs& jobs) {
  std::vector<std::string> job_objects;
  for (const Job& job : jobs) {
    std::vector<std::string> steps;
    for (const StepTotals& totals : job.ledger.totals()) {
      std::string& step =
          steps.emplace_back(fmt::format(R"("{}":{{"in":{})", totals.step, totals.in));
      for (const auto& [port, count] : totals.ports)
        step += fmt::format(R"(,"{}":{})", port, count);
      step += '}';
    }
    job_objects.push_back(
        fmt::format(R"("{}":{{"steps":{{{}}}}})", job.plan.name, fmt::join(steps, ",")));
  }
  return fmt::format("{{\"jobs\":{{{}}}}}\n", fmt::join(job_objects, ","));
}

std::string ledger_table(const Jobs& jobs) {
  std::string table;
  for (const Job& job : jobs) {
    size_t width = job.plan.name.size();
    for (const Step& step : job.plan.steps) width = std::max(width, step.name.size() + 2);
    const auto add_row = [&](const auto& name, const auto& in, const auto& out, const auto& dead,
                             const std::string& ports) {
      table += fmt::format("{:<{}} {:>11} {:>11} {:>12}{}\n", name, width, in, out, dead, ports);
    };
    add_row(job.plan.name, "in", "out", "dead-letter", "  other ports");
    for (const StepTotals& totals : job.ledger.totals()) {
      std::string others;
      for (size_t port = 1; port + 1 < totals.ports.size(); ++port) {
        others += fmt::format("  {}={}", totals.ports[port].first, totals.ports[port].second);
      }
      add_row("  " + totals.step, totals.in, totals.ports.front().second,
              totals.ports.back().second, others);
    }
  }
  return table;
}

std::string progress_line(const Jobs& jobs) {
  uint64_t read = 0;
  uint64_t written = 0;
  uint64_t dead = 0;
  for (const Job& job : jobs) {
    const auto totals = job.ledger.totals();
    for (size_t index = 0; index < totals.size(); ++index) {
      const StepSpec& spec = job.plan.steps[index].spec;
      if (std::holds_alternative<SourceSpec>(spec)) read += totals[index].in;
      if (std::holds_alternative<SinkSpec>(spec)) written += totals[index].ports.front().second;
      dead += totals[index].ports.back().second;
    }
  }
  return fmt::format("{} read, {} written, {} dead letters", read, written, dead);
}

}  // namespace weir
