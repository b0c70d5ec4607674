#include "app/watch_commands.hpp"

#include <unistd.h>

#include <thread>

#include <fmt/ranges.h>

#include "actors/heads.hpp"
#include "app/exit_code.hpp"
#include "app/http/node_client.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view clear_screen = "\033[H\033[J";
constexpr unsigned polls_per_second = 4;

Plan load_if_given(const ConfigArguments& config) {
  return config.file.empty() ? Plan{} : load(config);
}

/// False once nobody reads it, as after `| head`.
bool print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return true;
  if (errno != EPIPE) throw lost_output();
  std::clearerr(stdout);
  return false;
}

std::string rounded(const JsonView& number) {
  const double value = number.number();
  return number.is_null() ? "-" : fmt::format("{:.{}f}", value, value > 0 && value < 1 ? 1 : 0);
}

std::string step_table(const JsonView& job) {
  size_t width = 4;
  for (const auto& [unnamed, step] : job["steps"].members())
    width = std::max(width, step["name"].text().size());
  constexpr std::string_view row = "  {:<{}}  {:<11} {:>9} {:>9} {:>13} {:>12}  {}\n";
  std::string table =
      fmt::format(row, "step", width, "type", "in/s", "out/s", "in", "dead-letter", "other ports");
  for (const auto& [unnamed, step] : job["steps"].members()) {
    const JsonView rates = step["rates"];
    std::vector<std::string> others;
    for (const auto& [port, total] : step["totals"].members()) {
      if (port != "in" && port != "out" && port != "dead-letter" && total.number() != 0)
        others.push_back(fmt::format("{} {} ({}/s)", port, rounded(total), rounded(rates[port])));
    }
    table += fmt::format(row, step["name"].text(), width, step["type"].text(), rounded(rates["in"]),
                         rounded(rates["out"]), rounded(step["totals"]["in"]),
                         rounded(step["totals"]["dead-letter"]), fmt::join(others, ", "));
  }
  return table;
}

std::string job_screen(const std::string& name, const JsonView& job) {
  const JsonView rates = job["rates"];
  std::string screen = fmt::format("{}: {}, lag {}, reading {}/s, writing {}/s\n\n{}\n", name,
                                   job["state"].text(), rounded(job["lag"]), rounded(rates["read"]),
                                   rounded(rates["written"]), step_table(job));
  for (const auto& [unnamed, node] : job["nodes"].members()) {
    const std::string stage = node["stage"].text();
    screen += fmt::format("  node {}{}: {}, {} shards, back-pressure {:.0f}%  {}\n",
                          printable(node["address"].text()), stage.empty() ? "" : " for " + stage,
                          node["state"].text(), node["shards"].json(),
                          node["back-pressure"].number() * 100, printable(node["trouble"].text()));
  }
  if (const auto letters = job["dead-letters"].members(); !letters.empty()) {
    const JsonView& last = letters.front().second;
    screen += fmt::format("  last dead letter: {} at {}: {}\n", printable(last["reason"].text()),
                          last["step"].text(), printable(last["message"].text()));
  }
  return screen;
}

std::string top_screen(const JsonView& status, const std::vector<std::string>& wanted) {
  std::vector<std::string> screens;
  for (const auto& [name, job] : status["jobs"].members()) {
    if (wanted.empty() || std::ranges::count(wanted, name) > 0)
      screens.push_back(job_screen(name, job));
  }
  if (screens.empty())
    throw NoNode(fmt::format("the node does not run {}", fmt::join(wanted, ", ")));
  return fmt::to_string(fmt::join(screens, "\n"));
}

}  // namespace

void top_command(const TopArguments& arguments) {
  const NodeClient node(load_if_given(arguments.config).node.http, arguments.node);
  const auto look = [&] { return top_screen(node.status(), arguments.config.jobs); };
  std::string screen = look();
  if (arguments.once || isatty(STDOUT_FILENO) != 1) return void(print(screen));
  while (print(std::string(clear_screen) + screen)) {
    std::this_thread::sleep_for(1s);
    try {
      screen = look();
    } catch (const Failure& failure) {
      screen = fmt::format("{}\n", failure.what());  // The node may be back in a moment.
    }
  }
}

void tap_command(const TapArguments& arguments) {
  const Plan plan = load_if_given(arguments.config);
  const NodeClient node(plan.node.http, arguments.node);
  const auto& jobs = arguments.config.jobs;
  if (jobs.size() > 1) throw Failure(Remedy::refuse, "name one job with --job");
  const std::string job = plan.jobs.size() == 1 ? plan.jobs.front().name
                          : jobs.empty()        ? ""
                                                : jobs.front();
  const size_t dot = arguments.port.find('.');
  const JsonFields tap{
      {"id", json_text(fmt::to_string(random_number()))},
      {"job", json_text(job)},
      {"step", json_text(arguments.port.substr(0, dot))},
      {"port", json_text(dot == std::string::npos ? "out" : arguments.port.substr(dot + 1))},
      {"limit", fmt::to_string((arguments.rate + polls_per_second - 1) / polls_per_second)}};

  node.post("tap", tap);
  fmt::print(stderr, "Tapping {}. Ctrl-C stops.\n", arguments.port);
  for (size_t left = arguments.count; left > 0;) {
    std::this_thread::sleep_for(1000ms / std::min(polls_per_second, arguments.rate));
    for (const auto& [unnamed, event] : node.post("tap", tap)["events"].members()) {
      if (!print(printable(event.json()) + "\n") || --left == 0) return;
    }
  }
}

}  // namespace weir
