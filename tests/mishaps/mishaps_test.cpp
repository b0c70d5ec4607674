#include <fmt/format.h>
#include <sys/stat.h>

#include <deque>

#include "tests/mishaps/disk.hpp"
#include "tests/support/cluster_test.hpp"

// When the machine fails weir, it names the cause, loses nothing, and carries on once that is gone.

namespace weir::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

constexpr const char* no_space = "No space left on device";
constexpr const char* read_only = "Read-only file system";
constexpr const char* in_use = "in use by another process";

/// Runs weir as "$@" in a line of bash.
Exit in_shell(const std::string& line, const Strings& arguments) {
  const Launch launch{.prefix = {"bash", "-c", line, "bash"}};
  return WeirProcess(arguments, "/dev/null", launch).wait();
}

/// Makes descriptor 3 a pipe whose reader has gone.
const std::string broken_pipe = "exec 3> >(:); wait $!; ";

Strings state_command(Strings arguments) {
  arguments.insert(arguments.begin(), "state");
  return arguments;
}

using Damage = void (*)(const fs::path& store);

void for_each_file(const fs::path& directory, std::string_view part_of_name, auto harm) {
  std::vector<fs::path> files;
  for (const auto& file : fs::recursive_directory_iterator(directory)) {
    if (file.path().filename().string().find(part_of_name) != std::string::npos)
      files.push_back(file);
  }
  ASSERT_FALSE(files.empty());
  for (const fs::path& file : files) harm(file);
}

void halve(const fs::path& file) {
  fs::resize_file(file, fs::file_size(file) / 2);
}

void scribble(const fs::path& file) {
  std::fstream(file).seekp(static_cast<std::streamoff>(fs::file_size(file) / 2)) << "scribble";
}

void erase(const fs::path& file) {
  fs::remove(file);
}

const std::map<std::string, Damage> damages = {
    {"no format", [](const fs::path& store) { erase(store / "format"); }},
    {"empty format", [](const fs::path& store) { fs::resize_file(store / "format", 0); }},
    {"no head", [](const fs::path& store) { fs::remove_all(store / "head"); }},
    {"no pages", [](const fs::path& store) { fs::remove_all(store / "pages"); }},
    {"no logs", [](const fs::path& store) { for_each_file(store, ".log", erase); }},
    {"no manifests", [](const fs::path& store) { for_each_file(store, "MANIFEST", erase); }},
    {"half a head", [](const fs::path& store) { for_each_file(store / "head", ".log", halve); }},
    {"half of pages", [](const fs::path& store) { for_each_file(store / "pages", ".log", halve); }},
    {"scribbles", [](const fs::path& store) { for_each_file(store, ".log", scribble); }},
};

class OnFiles : public FileJobTest {
 protected:
  OnFiles() {
    define_job(dedup_steps);
    set("jobs.JOB.shards", "2");
  }

  /// Each file repeats the events of those before it.
  fs::path input(int count) const {
    return directory_.write(fmt::format("{}.jsonl", count),
                            fmt::format("{}\n", fmt::join(events(0, count), "\n")));
  }

  void expect_each_once(int count) const {
    ASSERT_TRUE(exited(run_on(input(count)), 0));
    EXPECT_EQ(difference({{out_, events(0, count)}}, {{out_, lines_of(out_)}}), "");
  }

  Exit why() const {
    return WeirProcess(state_command(command_line("why", {"once", "1", "--state-dir", state_})))
        .wait();
  }
};

TEST_F(OnFiles, TheStateDiskFillsAtAnyPoint) {
  const Disk disk(state_);
  for (size_t free = 0; free < 300'000; free = free * 3 / 2 + 4096) {
    disk.leave_free(free);
    ASSERT_TRUE(exited(run_on(input(50'000)), 1, no_space)) << free << " bytes were free";
  }
  disk.mend();
  expect_each_once(50'000);
}

TEST_F(OnFiles, TheOutputDiskFillsAndKeepsOnlyWholeCommits) {
  const Disk disk(output_);
  expect_each_once(100);
  disk.leave_free(10'000);
  EXPECT_TRUE(exited(run_on(input(50'000)), 1, out_ + ".jsonl: " + no_space));
  EXPECT_NO_THROW(lines_of(out_)) << "no half line is left";
  disk.mend();
  expect_each_once(50'000);
}

TEST_F(OnFiles, ADirectoryIsReadOnly) {
  const Disk state(state_);
  const Disk output(output_);
  for (int count = 100; const Disk* disk : {&state, &output, &state, &output}) {
    disk->make_read_only();
    EXPECT_TRUE(exited(run_on(input(count += 100)), 1, read_only));
    disk->mend();
    expect_each_once(count);
  }
}

TEST_F(OnFiles, ADamagedStoreIsNeverTakenForAnOlderOne) {
  expect_each_once(1'000);
  const fs::path copy = directory_ / "copy";
  fs::copy(state_, copy, fs::copy_options::recursive);
  for (const auto& [name, damage] : damages) {
    SCOPED_TRACE(name);
    damage(state_ / job_ / "files");
    EXPECT_TRUE(exited(why(), 1, "damaged"));
    EXPECT_TRUE(exited(run_on(input(2'000)), 1, "put back a copy of the state"));
    EXPECT_EQ(lines_of(out_).size(), 1'000);
    fs::remove_all(state_);
    fs::copy(copy, state_, fs::copy_options::recursive);
  }
  expect_each_once(2'000);
}

TEST_F(OnFiles, ADirectoryInUseIsLeftAlone) {
  const fs::path pipe = directory_ / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  std::fstream feed(pipe);
  feed << event(0) << '\n' << std::flush;
  WeirProcess first(arguments_for("-"), pipe);
  first.run_until("it writes", [&] { return fs::exists(output_ / (out_ + ".jsonl")); });
  EXPECT_TRUE(exited(run_on(input(10)), 1, in_use));
  EXPECT_TRUE(exited(why(), 1, in_use));
  ASSERT_TRUE(exited(first.stop(SIGTERM), 0));
  expect_each_once(10);
}

TEST_F(OnFiles, NothingReadsTheLogOrTheSummary) {
  Strings run = arguments({"--output-dir", output_, "--summary", "-", "--input", ""});
  const auto run_in = [&](const std::string& line, int count) {
    run[std::ranges::find(run, "--input") - run.begin() + 1] = "events=" + input(count).string();
    return in_shell(broken_pipe + line, run);
  };
  EXPECT_TRUE(exited(run_in(R"("$@" >&3)", 10), 1, "Broken pipe; only the summary is lost"));
  EXPECT_TRUE(exited(run_in(R"("$@" >/dev/full)", 20), 1, no_space));
  EXPECT_THAT(run_in(R"("$@" 2>&3)", 30).output, HasSubstr(R"("out":10)"));
  EXPECT_THAT(run_in(R"(echo before; "$@")", 40).output, ::testing::StartsWith("before\n{"));
  expect_each_once(40);
}

TEST_F(OnFiles, AnOutputPipeThatClosesHaltsAndSwallowsNothing) {
  const fs::path pipe = output_ / (out_ + ".jsonl");
  fs::create_directories(output_);
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  WeirProcess weir(arguments_for(input(50'000)));
  EXPECT_TRUE(std::ifstream(pipe).ignore(10));
  EXPECT_TRUE(exited(weir.wait(), 1, ".jsonl: Broken pipe"));
  fs::remove(pipe);
  expect_each_once(50'000);
}

class OnKafka : public KafkaJobTest {
 protected:
  OnKafka() {
    define_job(dedup_steps);
    set("jobs.JOB.shards", "2");
    create_topics();
  }

  /// Sends the earlier events again.
  void expect_each_once(int count) {
    ASSERT_TRUE(process(events(0, count)));
    EXPECT_EQ(difference_from(events(0, count)), "");
  }

  Strings import() const {
    return state_command(command_line("import", {"once", "--topic", out_, "--state-dir", state_}));
  }
};

TEST_F(OnKafka, TheDiskFillsWhileRunningAndBeforeAStart) {
  const Disk disk(state_);
  WeirProcess weir(arguments());
  Broker::send_values(in_, events(0, 100));
  catch_up(weir);
  disk.leave_free(20'000);
  Broker::send_values(in_, events(0, 20'000));
  EXPECT_TRUE(exited(weir.wait(), 1, no_space));
  disk.leave_free(0);
  EXPECT_TRUE(exited(run_to_end(), 1, no_space));
  disk.mend();
  expect_each_once(30'000);
}

TEST_F(OnKafka, TheStateDirectoryIsReadOnly) {
  const Disk disk(state_);
  expect_each_once(100);
  disk.make_read_only();
  EXPECT_TRUE(exited(run_to_end(), 1, read_only));
  EXPECT_TRUE(exited(WeirProcess(import()).wait(), 1, read_only));
  disk.mend();
  expect_each_once(200);
}

TEST_F(OnKafka, ADamagedStoreIsReportedAndRestored) {
  int count = 0;
  for (const auto& [name, damage] : damages) {
    SCOPED_TRACE(name);
    if (count == 0) expect_each_once(count = 1'000);
    damage(state_ / job_ / "kafka");
    Broker::send_values(in_, events(0, count += 1'000));
    EXPECT_TRUE(exited(run_to_end(), 0, name == "no format" ? "0 from a local store" : "damaged"));
    EXPECT_EQ(difference_from(events(0, count)), "");
  }
}

TEST_F(OnKafka, ADirectoryInUseIsLeftAlone) {
  WeirProcess first(arguments());
  Broker::send_values(in_, events(0, 10));
  catch_up(first);
  EXPECT_TRUE(exited(run_to_end(), 1, in_use));
  Broker::send_values(in_, events(0, 20));
  catch_up(first);
  EXPECT_EQ(difference_from(events(0, 20)), "");
}

TEST_F(OnKafka, ASideOutputThatCannotBeWrittenCommitsNothing) {
  set("jobs.JOB.steps.seen.type", "side-output");
  set("jobs.JOB.steps.seen.input", "once");
  set("jobs.JOB.steps.seen.file", "/dev/stdout");
  Broker::send_values(in_, {event(0)});
  const Strings run = arguments({"--until-end"});
  EXPECT_TRUE(exited(in_shell(broken_pipe + R"("$@" >&3)", run), 1, "/dev/stdout: Broken pipe"));
  EXPECT_TRUE(exited(in_shell(R"("$@" >/dev/full)", run), 1, no_space));
  EXPECT_EQ(in_shell(R"("$@" | cat)", run).output, event(0) + "\n");
  EXPECT_EQ(difference_from({event(0)}), "");
}

TEST_F(OnKafka, EveryCommandNamesABrokerThatIsOutOfReach) {
  const std::string nowhere = ClusterTest::address(1);
  set("kafka.bootstrap-servers", nowhere);
  const std::string cause = "cannot reach Kafka at " + nowhere;
  std::deque<WeirProcess> commands;
  for (const Strings& arguments :
       {command_line("check", {"--connect"}), command_line("status"), command_line("replay"),
        command_line("upgrade", {"--yes"}), command_line("reset", {"--yes"}), import()}) {
    commands.emplace_back(arguments);
  }
  WeirProcess node(command_line("run"));
  for (WeirProcess& command : commands) EXPECT_TRUE(exited(command.wait(), 1, cause));
  node.run_until("it warns", [&] { return node.log().find(cause) != std::string::npos; });
  EXPECT_TRUE(exited(node.stop(SIGTERM), 0, "Connection refused"));

  set("kafka.bootstrap-servers", Broker::address());
  expect_each_once(10);
}

}  // namespace
}  // namespace weir::testing
