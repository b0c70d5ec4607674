#include "tests/support/job_test.hpp"

namespace weir::testing {
namespace {

using ::testing::HasSubstr;

Exit run_weir(const Strings& arguments) {
  return WeirProcess(arguments).wait();
}

class CommandLine : public FileJobTest {
 protected:
  CommandLine() { define_job(copy_steps); }

  const std::filesystem::path input_ = directory_.write("in.jsonl", event(1) + "\n");
};

TEST_F(CommandLine, HelpGoesToStandardOutput) {
  const Exit exit = run_weir({"--help"});
  EXPECT_TRUE(exited(exit, 0));
  EXPECT_THAT(exit.output, HasSubstr("run"));
  EXPECT_THAT(exit.output, HasSubstr("check"));
}

TEST_F(CommandLine, BadUsageExitsTwo) {
  EXPECT_TRUE(exited(run_weir({}), 2));
  EXPECT_TRUE(exited(run_weir({"frobnicate"}), 2));
  EXPECT_TRUE(exited(run_weir({"run"}), 2));
  EXPECT_TRUE(exited(run_weir({"check", config_, "--frobnicate"}), 2, "--frobnicate"));
  EXPECT_TRUE(exited(run_weir({"check", "absent.yaml"}), 2, "absent.yaml"));
}

TEST_F(CommandLine, AnInputForAnUnknownStepExitsTwo) {
  source_ = "evnets";
  EXPECT_TRUE(exited(run_on(input_), 2, "evnets"));
}

TEST_F(CommandLine, ABadSettingExitsTwoBeforeAnythingIsWritten) {
  set("jobs.JOB.commit-interval", "soon");
  EXPECT_TRUE(exited(run_on(input_), 2, "soon"));
  EXPECT_FALSE(std::filesystem::exists(output_));
}

TEST_F(CommandLine, AMissingInputFileIsNamed) {
  const Exit exit = run_on(directory_ / "absent.jsonl");
  EXPECT_THAT(exit.code, ::testing::AnyOf(1, 2));
  EXPECT_THAT(exit.log, HasSubstr("absent.jsonl"));
}

TEST_F(CommandLine, AnOutputThatCannotBeWrittenExitsOne) {
  std::filesystem::create_directories(output_ / (out_ + ".jsonl"));
  EXPECT_TRUE(exited(run_on(input_), 1, out_));
}

TEST_F(CommandLine, ARunPrintsItsLedgerAndLeavesStandardOutputToData) {
  const Exit exit = run_on(input_);
  EXPECT_TRUE(exited(exit, 0, "write"));
  EXPECT_EQ(exit.output, "");
}

TEST_F(CommandLine, CheckAcceptsTheExampleJobs) {
  EXPECT_TRUE(exited(run_weir({"check", click_job_yaml}), 0));
  EXPECT_TRUE(exited(run_weir({"check", click_job_ini}), 0));
}

TEST_F(CommandLine, CheckReportsAllMistakesWithLineAndSuggestion) {
  const auto config = directory_.write("mistakes.yaml", R"(jobs:
  job:
    steps:
      events: {type: source, topic: in}
      once: {type: dedup, input: events, key: id, ttl: 7d, renwe: true}
      write: {type: sink, input: onse, topic: out}
)");
  const Exit exit = run_weir({"check", config});
  EXPECT_TRUE(exited(exit, 2));
  for (const char* mention : {"mistakes.yaml:5", "renew", "mistakes.yaml:6", "once"}) {
    EXPECT_THAT(exit.output + exit.log, HasSubstr(mention));
  }
}

}  // namespace
}  // namespace weir::testing
