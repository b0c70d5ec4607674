#include "actors/testing/test_case.hpp"

#include <fmt/format.h>

namespace weir::testing {
namespace {

class CaseRun {
 public:
  explicit CaseRun(const TestSuite& suite) : suite_(suite), job_(suite.plan, suite.options) {}

  std::optional<std::string> run(const TestCase& test) {
    for (const TestCase::Action& step : test.steps) {
      std::visit([this](const auto& action) { take(action); }, step);
      if (!diff_.empty()) return report(line_, "this is not what came");
    }
    compare({});
    if (!diff_.empty()) return report(test.line, "no expect accounts for the case's last output");
    return std::nullopt;
  }

 private:
  void take(const TestCase::Send& send) {
    for (const auto& [source, record] : send.records) job_.push_record(source, record);
    job_.settle();
  }
  void take(TestCase::Advance advance) { job_.advance(advance.duration); }
  void take(TestCase::Crash /*step*/) { job_.crash(); }
  void take(TestCase::End /*step*/) { job_.end(); }

  void take(const TestCase::Expect& expect) {
    line_ = expect.line;
    if (expect.output) compare(*expect.output);
    for (const auto& [step, expected] : expect.ledger) {
      const Figures actual = job_.figures(step);
      std::vector<std::string> lines;
      for (const auto& [name, count] : expected) {
        if (actual.at(name) != count)
          lines.push_back(fmt::format("{} is {}, not {}", name, actual.at(name), count));
      }
      note("ledger of " + step, lines);
    }
  }

  void compare(TestCase::Output output) {
    note("dead letters", diff_records(output.dead_letters, job_.take(job_.plan().dead_letter_topic),
                                      {.in_order = output.how.in_order, .partial = true}));
    RecordsByTopic actual = job_.take_all();
    for (const auto& [topic, records] : actual) output.topics[topic];
    for (const auto& [topic, expected] : output.topics)
      note("topic " + topic, diff_records(expected, actual[topic], output.how));
  }

  void note(const std::string& heading, const std::vector<std::string>& lines) {
    if (!lines.empty()) diff_ += "    " + heading + '\n';
    for (const std::string& line : lines) diff_ += "      " + line + '\n';
  }

  std::string report(int line, std::string_view what) const {
    return fmt::format("  {}:{}: {}\n{}", suite_.file, line, what, diff_);
  }

  const TestSuite& suite_;
  JobDriver job_;
  int line_ = 0;
  std::string diff_;
};

}  // namespace

std::optional<std::string> run_case(const TestSuite& suite, const TestCase& test) {
  try {
    return CaseRun(suite).run(test);
  } catch (const Failure& halt) {
    return fmt::format("  {}:{}: the job halted: {}\n", suite.file, test.line, halt.what());
  }
}

}  // namespace weir::testing
