#include "actors/testing/test_file.hpp"

#include <gmock/gmock.h>

#include "config/load.hpp"
#include "tests/support/temp_dir.hpp"

namespace weir::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class TestFile : public ::testing::Test {
 protected:
  TestFile() {
    dir_.write("job.yaml", R"(
jobs:
  copy:
    steps:
      in: {type: source, topic: input, format: raw, tombstones: forward}
      out: {type: sink, input: in, topic: out}
  once:
    enabled: false
    steps:
      in: {type: source, topic: input}
      once: {type: dedup, input: in, key: k, ttl: 1h}
      out: {type: sink, input: once, topic: out}
)");
  }

  /// The file's mistakes, or else its failures. Empty if all cases pass.
  std::string run_file(const std::string& text) const {
    const auto load = [](const auto& file, const auto& overrides, const auto& jobs) {
      return load_plan(file, {.overrides = overrides, .jobs = jobs});
    };
    std::string report;
    try {
      for (const TestSuite& suite : read_test_file(dir_.write("a.yaml", text), load)) {
        for (const TestCase& test : suite.cases) report += run_case(suite, test).value_or("");
      }
    } catch (const ConfigError& mistakes) {
      report = mistakes.what();
    }
    return report;
  }

  /// The steps start on line 5, and `rest` holds further top-level keys.
  std::string run(const std::vector<std::string>& steps, const std::string& rest = "") const {
    std::string text = "config: job.yaml\ncases:\n one:\n  steps:\n";
    for (const std::string& step : steps) text += "  - " + step + '\n';
    return run_file(text + rest);
  }

 private:
  TempDir dir_;
};

TEST_F(TestFile, ScalarsBecomeTheJsonThatTheySpell) {
  EXPECT_EQ(run({R"(send: {in: [{a: 1.50, b: "1", c: True, d: "true", e: ~, f: "", g: 007, h: no,)"
                 R"( i: [-1e3, 2024-01-01, {}], j: 'null'}]})",
                 R"(expect: {out: ['{"a":1.50,"b":"1","c":true,"d":"true","e":null,"f":"",)"
                 R"("g":"007","h":"no","i":[-1e3,"2024-01-01",{}],"j":"null"}']})"}),
            "");
}

TEST_F(TestFile, EventsCompareAsJsonValuesInAnyOrder) {
  const std::string send = R"(send: {input: ['{"b": 1.0, "a": "\u0078"}', {n: 2}, "1,2", null]})";
  EXPECT_EQ(run({send, R"(expect: {out: [null, "1,2", {n: 2}, {a: x, b: 1}]})"}), "");
  EXPECT_THAT(run({send, R"({expect: {out: [{a: x, b: 1}, "1,2", {n: 2}, ~]}, in-order: true})"}),
              HasSubstr("the order differs at record 2"));
}

TEST_F(TestFile, AFailureShowsWhatIsMissingAndWhatIsUnexpected) {
  EXPECT_THAT(run({"send: {in: [{a: 1}, {a: 2, b: 3}]}", "expect: {out: [{a: 1}, {a: 2}]}"}),
              HasSubstr("a.yaml:6: this is not what came\n"
                        "    topic out\n"
                        "      missing     {\"a\":2}  (line 6)\n"
                        "      unexpected  {\"a\":2,\"b\":3}\n"));
}

TEST_F(TestFile, AllOutputMustBeAccountedFor) {
  const std::string send = "send: {in: [{a: 1}]}";
  EXPECT_THAT(run({send}), HasSubstr("a.yaml:3: no expect accounts for"));
  EXPECT_THAT(run({send, "expect: nothing"}), HasSubstr(R"(unexpected  {"a":1})"));
  EXPECT_THAT(run({send, send, "expect: {out: [{a: 1}]}"}), HasSubstr("unexpected"));
  EXPECT_THAT(run({send, "expect: nothing"}, "job: once"), HasSubstr("missing-key"));
}

TEST_F(TestFile, ALooseExpectationLeavesAStrictOneItsRecord) {
  EXPECT_EQ(run({"send: {in: [{a: 1, b: 1}, {a: 1, b: 2}]}",
                 "{expect: {out: [{a: 1}, {a: 1, b: 1}]}, partial: true}"}),
            "");
}

TEST_F(TestFile, TheKafkaKeyHoldsTheRestOfARecord) {
  const std::string record = "{kafka: {value: x, key: k, headers: {h: [1, 2]}, timestamp: 5}}";
  const std::string send = "send: {in: [" + record + "]}";
  EXPECT_EQ(run({send, "expect: {out: [" + record + "]}"}), "");
  EXPECT_THAT(run({send, "expect: {out: [{kafka: {value: x, key: j}}]}"}),
              HasSubstr(R"(unexpected  "x" key="k")"));
}

TEST_F(TestFile, DefaultsFillWhatAnEventLeavesOut) {
  EXPECT_EQ(run({"send: {in: [{d: {x: 0}}, {kafka: {value: {b: 1}}}]}",
                 "expect: {out: [{a: 1, d: {x: 0, y: 2}}, {b: 1, kafka: {key: k}}]}"},
                "defaults: {in: {a: 1, d: {x: 1, y: 2}, kafka: {key: k}}}"),
            "");
}

TEST_F(TestFile, RowsKeepTheirTypesAndFillTextAndKeys) {
  EXPECT_THAT(run({R"(send: {in: [{a: $v, b: "$v", $name: $$v-$v}]})",
                   R"(expect: {out: [{a: 1, b: "1", c: $$v-1}]})"},
                  "  rows: [{v: 1, name: c}, {v: '1', name: c}]"),
              AllOf(HasSubstr(R"(unexpected  {"a":"1","b":"1","c":"$v-1"})"),
                    ::testing::Not(HasSubstr(R"(unexpected  {"a":1)"))));
}

TEST_F(TestFile, OverridesTimeCrashesAndTheLedger) {
  const std::string send = "send: {in: [{k: 1}]}";
  EXPECT_THAT(run({send, "crash", send, "advance: 1s", send, "end",
                   "expect: {out: [{k: 1}, {k: 1}]}", "ledger: {once: {out: 2, duplicates: 2}}"},
                  "job: once\nset: {jobs.once.steps.once.ttl: 1s}"),
              ::testing::EndsWith("ledger of once\n      duplicates is 1, not 2\n"));
}

TEST_F(TestFile, AHaltFailsTheCase) {
  EXPECT_THAT(run({"send: {in: [x]}"}, "topics: {out: {missing: true}}"),
              AllOf(HasSubstr("the job halted"), HasSubstr("topic out does not exist")));
}

TEST_F(TestFile, AMistakeNamesItsLineAndASuggestion) {
  for (const auto& [step, message] :
       {std::pair{"sned: {in: [x]}", R"(did you mean "send"?)"},
        {"crash:", "remove the colon"},
        {"crsh", R"(did you mean "crash"?)"},
        {"send: {inpt: [x]}", R"(no such source; did you mean "input"?)"},
        {"send: {in: }", "needs a list of events"},
        {"send: {in: [{kafka: {partition: 1}}]}", "from 0 to 0"},
        {"send: {in: [{kafka: {timestamp: noon}}]}", "is not a time"},
        {"send: {in: [{a: 1, kafka: {value: x}}]}", "the whole value"},
        {"{send: {in: [x]}, expect: nothing}", "does one thing"},
        {"advance: 7", "is not a duration"},
        {"expect: [x]", "takes topics with their events"},
        {"ledger: {ot: {in: 1}}", R"(did you mean "out"?)"},
        {"ledger: {out: {dead-letters: 1}}", R"(did you mean "dead-letter"?)"}}) {
    EXPECT_THAT(run({step}), AllOf(HasSubstr("a.yaml:5: "), HasSubstr(message))) << step;
  }
  EXPECT_THAT(run({"end", "send: {in: [x]}"}), HasSubstr("a.yaml:6: send: nothing can be sent"));
  EXPECT_THAT(run({"advance: $wiat"}, "  rows: [{wait: 1s}]"),
              HasSubstr(R"(did you mean "wait"?)"));
  EXPECT_THAT(run({"end"}, "job: onc"),
              AllOf(HasSubstr("a.yaml:1: config: cannot load"), HasSubstr(R"(mean "once"?)")));
  EXPECT_THAT(run({"end"}, "set: {jobs.once.enabled: true}"), HasSubstr("has several jobs"));
  EXPECT_THAT(run_file("jobs: {}"), HasSubstr("not a test file"));
  EXPECT_THAT(run_file(""), HasSubstr(R"(needs "config")"));
}

}  // namespace
}  // namespace weir::testing
