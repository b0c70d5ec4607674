#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "tests/chaos/click_workload.hpp"
#include "tests/chaos/faults.hpp"
#include "tests/chaos/join_workload.hpp"
#include "tests/chaos/steps_workload.hpp"

namespace weir::chaos {
namespace {

constexpr uint64_t default_events_per_fault = 40'000;
constexpr double least_rate = 1000;

const auto& workloads() {
  static const std::map<std::string, std::unique_ptr<Workload> (*)(uint64_t seed)> makers{
      {"clicks", make_click_workload},
      {"join", make_join_workload},
      {"steps", make_steps_workload}};
  return makers;
}

struct Options {
  ClusterOptions cluster;
  std::string job = "clicks";
  uint64_t seed = 1;
  size_t faults = 0;
  uint64_t events = 0;
  Strings only;
};

struct Injection {
  Fault fault;
  Choices choices;
};

using Schedule = std::vector<Injection>;

/// Rounds, each of every kind in a new order.
Schedule make_schedule(const Options& options) {
  std::mt19937_64 random(options.seed);
  Schedule round;
  for (const Fault& fault : all_faults()) {
    if (options.only.empty() || std::ranges::count(options.only, fault.kind) > 0) {
      round.push_back({fault, {.variant = random() % 12, .random = random}});
    }
  }
  const size_t length = options.faults > 0 ? options.faults : round.size();
  Schedule schedule;
  if (round.front().fault.kind == creation_fault) {
    schedule.push_back(round.front());
    round.erase(round.begin());
  }
  while (schedule.size() < length && !round.empty()) {
    std::ranges::shuffle(round, random);
    for (Injection& injection : round) {
      ++injection.choices.variant;
      injection.choices.random.seed(random());
      if (schedule.size() < length) schedule.push_back(injection);
    }
  }
  return schedule;
}

class Suite {
 public:
  Suite(const Options& options, Schedule schedule)
      : schedule_(std::move(schedule)),
        events_(options.events > 0 ? options.events : default_events_per_fault * schedule_.size()),
        workload_(workloads().at(options.job)(options.seed)),
        cluster_(options.cluster, *workload_, findings_) {}

  /// What went wrong, or nothing.
  std::string run() {
    try {
      if (schedule_.front().fault.kind != creation_fault) {
        cluster_.start_all();
        cluster_.await_progress();
      }
      while (injected_ < schedule_.size() && findings_.report().empty()) inject_next();
      finish();
    } catch (const std::exception& error) {
      findings_.add("failed", error.what());
    }
    print_recoveries();
    fmt::print("\n{} faults over {} events\n", injected_, cluster_.traffic().sent());
    return findings_.report();
  }

 private:
  /// Spreads the events that are left over the faults that are left, at half the even rate or more.
  void pace() {
    const Seconds per_fault = 1.5 * cluster_.session_timeout();
    const uint64_t left = events_ - std::min(events_, cluster_.traffic().sent());
    const uint64_t share =
        std::max(left / (schedule_.size() - injected_), events_ / schedule_.size() / 2);
    cluster_.traffic().set_rate(
        std::max(static_cast<double>(share) / per_fault.count(), least_rate));
  }

  void inject_next() {
    pace();
    auto& [fault, choices] = schedule_[injected_++];
    const std::string title = fmt::format("{:>4} {:<23}", injected_, fault.kind);
    fmt::print("{}", title);
    cluster_.note(fmt::format("==== {} variant {}", title, choices.variant));
    cluster_.take_longest_recovery();
    const auto began = Clock::now();
    fault.inject(cluster_, choices);
    cluster_.await_progress();

    const double recovery = cluster_.take_longest_recovery().count();
    recoveries_[fault.kind].push_back(recovery);
    fmt::print(" took {:4.1f} s, output resumed in {:4.1f} s, {} events so far\n",
               Seconds(Clock::now() - began).count(), recovery, cluster_.traffic().sent());
  }

  void finish() {
    Traffic& traffic = cluster_.traffic();
    if (findings_.report().empty()) {
      traffic.burst(events_ - std::min(events_, traffic.sent()));
      while (traffic.sent() < events_) cluster_.await_output();
    }
    traffic.stop_sending();
    cluster_.await("every event has its output",
                   [&] { return traffic.answered() >= traffic.sent(); });
    for (const int host : cluster_.running()) cluster_.stop(host);
    traffic.conclude();
  }

  void print_recoveries() {
    fmt::print("\n{:<28}{:>8}{:>8}{:>8}\n", "Seconds until output resumed", "faults", "median",
               "longest");
    for (auto& [kind, times] : recoveries_) {
      std::ranges::sort(times);
      fmt::print("{:<28}{:>8}{:>8.1f}{:>8.1f}\n", kind, times.size(), times[times.size() / 2],
                 times.back());
    }
  }

  Schedule schedule_;
  const uint64_t events_;
  const std::unique_ptr<Workload> workload_;
  Findings findings_;
  Cluster cluster_;
  size_t injected_ = 0;
  std::map<std::string, std::vector<double>> recoveries_;
};

[[noreturn]] void run(const Options& options) {
  Schedule schedule = make_schedule(options);
  fmt::print("Seed {}:", options.seed);
  for (const Injection& injection : schedule) fmt::print(" {}", injection.fault.kind);
  fmt::print("\nThe steps are in steps.log, beside the other logs in {}\n\n",
             options.cluster.directory.string());
  // The Kafka clients complain there of every fault.
  if (freopen((options.cluster.directory / "steps.log").c_str(), "a", stderr) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "steps.log");
  }
  setvbuf(stderr, nullptr, _IONBF, 0);

  Suite suite(options, std::move(schedule));
  const std::string findings = suite.run();
  if (findings.empty()) {
    fmt::print("None lost, none repeated, order kept\n");
  } else {
    fmt::print("FAILED with seed {}\n{}", options.seed, findings);
  }
  // Tearing down could wait for a frozen broker. The kernel ends everything with this process.
  std::_Exit(findings.empty() ? 0 : 1);
}

int run(int argc, char** argv) {
  Strings kinds;
  for (const Fault& fault : all_faults()) kinds.push_back(fault.kind);

  Options options;
  CLI::App app("The fault suite; scripts/chaos runs it and explains the options");
  app.add_option("--directory", options.cluster.directory)->required();
  app.add_option("--job", options.job)->check(CLI::IsMember(workloads()));
  app.add_option("--seed", options.seed);
  app.add_option("--faults", options.faults)->check(CLI::Range(1, 2000));
  app.add_option("--events", options.events)->check(CLI::Range(1, 1'000'000'000));
  app.add_option("--brokers", options.cluster.brokers)->check(CLI::IsMember({1, 3}));
  app.add_option("--only", options.only)->delimiter(',')->check(CLI::IsMember(kinds));
  app.add_flag("--default-timeouts", options.cluster.default_timeouts);
  const auto* list = app.add_flag("--list");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (list->empty()) run(options);
  fmt::print("{}\n", fmt::join(kinds, "\n"));
  return 0;
}

}  // namespace
}  // namespace weir::chaos

int main(int argc, char** argv) {
  setvbuf(stdout, nullptr, _IONBF, 0);
  try {
    return weir::chaos::run(argc, argv);
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
}
