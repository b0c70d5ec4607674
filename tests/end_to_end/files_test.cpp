#include <zlib.h>

#include <fstream>
#include <random>

#include "tests/support/click_oracle.hpp"
#include "tests/support/job_test.hpp"
#include "tests/support/seed.hpp"
#include "tests/support/wait.hpp"

namespace weir::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

std::string joined(const Strings& lines) {
  std::string text;
  for (const std::string& line : lines) text.append(line).push_back('\n');
  return text;
}

class ClickFiles : public FileJobTest {
 protected:
  ClickFiles() {
    config_ = click_job_yaml;
    source_ = "clicks";
  }

  /// Fills the input, and returns what must come of it.
  Outputs generate(uint64_t count) const {
    const bench::Clicks clicks{.count = count, .seed = seed_};
    clicks.write(input_);
    return click_oracle(clicks);
  }

  uintmax_t output_bytes() const {
    uintmax_t bytes = 0;
    std::error_code not_there_yet;
    for (const auto& file : fs::directory_iterator(output_, not_there_yet)) {
      if (file.path().extension() == ".jsonl") bytes += file.file_size();
    }
    return bytes;
  }

  const uint64_t seed_ = test_seed();
  const fs::path input_ = directory_ / "clicks.jsonl";
};

TEST_F(ClickFiles, MatchTheOracle) {
  const Outputs expected = generate(100'000);
  ASSERT_TRUE(exited(run_on(input_), 0));
  EXPECT_EQ(difference(expected, read_outputs(output_)), "");
}

TEST_F(ClickFiles, MatchTheOracleAfterRepeatedKills) {
  Outputs expected = generate(1'000'000);
  set("jobs.click-to-product.commit-interval", "10ms");
  std::mt19937_64 random(seed_);
  int kills = 0;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const uintmax_t goal = output_bytes() + 1 + random() % 12'000'000;
    WeirProcess weir(arguments_for(input_));
    wait_until("it writes more", [&] { return !weir.is_running() || output_bytes() >= goal; });
    const Exit exit = weir.stop(SIGKILL);
    if (exit.code == 0) break;
    ASSERT_TRUE(exited(exit, 128 + SIGKILL));
    ++kills;
  }
  EXPECT_GT(kills, 0);
  ASSERT_TRUE(exited(run_on(input_), 0));
  EXPECT_EQ(difference(std::move(expected), read_outputs(output_)), "");
}

TEST_F(ClickFiles, TheLedgerOfTheSampleBalancesAndAgreesWithTheFiles) {
  ASSERT_TRUE(exited(run_on(WEIR_SOURCE_DIR "/config/jobs/samples/clicks.jsonl"), 0));
  const Json summary = ledger();
  const std::string steps = "/jobs/click-to-product/steps";
  const auto count = [&](const std::string& step, const std::string& port) {
    return summary.integer(steps + "/" + step + "/" + port);
  };
  EXPECT_EQ(summary.member_names(steps).size(), 7);
  for (const std::string& step : summary.member_names(steps)) {
    int64_t left = 0;
    for (const std::string& port : summary.member_names(fs::path(steps) / step)) {
      if (port != "in") left += count(step, port);
    }
    EXPECT_EQ(left, count(step, "in")) << step;
  }
  EXPECT_EQ(count("clicks", "in"), 10);
  EXPECT_EQ(count("clicks", "dead-letter"), 1);
  EXPECT_EQ(count("known-platform", "rejected"), 1);
  EXPECT_EQ(count("by-platform", "web"), 3);
  EXPECT_EQ(count("first-seen", "duplicates"), 2);
  EXPECT_EQ(count("products", "dead-letter"), 1);
  EXPECT_EQ(count("products", "out"), 5);
  EXPECT_EQ(lines_of("product-a").size(), 2);
  EXPECT_EQ(lines_of("product-b").size(), 3);
  EXPECT_EQ(lines_of("unknown-platform").size(), 1);
  EXPECT_EQ(lines_of("click-to-product.dead-letter").size(), 2);
}

/// Copies events in order. With no dedup, anything read twice shows.
class Files : public FileJobTest {
 protected:
  Files() {
    define_job(copy_steps);
    set("jobs.JOB.shards", "1");
  }

  fs::path write_input(const std::string& text) const { return directory_.write("in.jsonl", text); }

  fs::path write_compressed(const std::string& text) const {
    fs::path path = directory_ / "in.jsonl.gz";
    gzFile file = gzopen(path.c_str(), "wb");
    EXPECT_EQ(gzfwrite(text.data(), 1, text.size(), file), text.size());
    EXPECT_EQ(gzclose(file), Z_OK);
    return path;
  }
};

TEST_F(Files, ARerunAddsNothingAndAnAppendedFileContinues) {
  const fs::path input = write_input(joined(events(0, 3)));
  ASSERT_TRUE(exited(run_on(input), 0));
  ASSERT_TRUE(exited(run_on(input), 0));
  EXPECT_EQ(lines_of(out_), events(0, 3));

  std::ofstream(input, std::ios::app) << joined(events(3, 5));
  ASSERT_TRUE(exited(run_on(input), 0));
  EXPECT_EQ(lines_of(out_), events(0, 5));
}

TEST_F(Files, AReplacedFileStartsOver) {
  ASSERT_TRUE(exited(run_on(write_input(joined(events(0, 3)))), 0));
  ASSERT_TRUE(exited(run_on(write_input(joined(events(3, 8)))), 0));
  ASSERT_TRUE(exited(run_on(write_input(joined(events(8, 9)))), 0));
  EXPECT_EQ(lines_of(out_), events(0, 9));
}

TEST_F(Files, KeysOutliveTheFileThatTheyCameFrom) {
  define_job(dedup_steps);
  ASSERT_TRUE(exited(run_on(directory_.write("monday", joined(events(0, 3)))), 0));
  ASSERT_TRUE(exited(run_on(directory_.write("tuesday", joined(events(1, 5)))), 0));
  EXPECT_EQ(lines_of(out_), events(0, 5));
}

TEST_F(Files, StandardInputNeverResumes) {
  const fs::path input = write_input(joined({event(1), event(2)}));
  ASSERT_TRUE(exited(WeirProcess(arguments_for("-"), input).wait(), 0));
  ASSERT_TRUE(exited(WeirProcess(arguments_for("-"), input).wait(), 0));
  EXPECT_THAT(lines_of(out_), ElementsAre(event(1), event(2), event(1), event(2)));
}

TEST_F(Files, GzipIsRead) {
  ASSERT_TRUE(exited(run_on(write_compressed(joined(events(0, 50'000)))), 0));
  EXPECT_EQ(lines_of(out_), events(0, 50'000));
}

TEST_F(Files, ACutOffGzipFails) {
  const fs::path input = write_compressed(joined(events(0, 50'000)));
  fs::resize_file(input, fs::file_size(input) / 2);
  EXPECT_TRUE(exited(run_on(input), 1, input.filename()));
}

TEST_F(Files, ByteOrderMarkCrLfBlankLinesAndNoFinalNewlineAreAllRead) {
  define_job(R"(
    events: {type: source, topic: JOB-in}
    pick: {type: map, input: events, fields: [id]}
    write: {type: sink, input: pick, topic: JOB-out})");
  const fs::path input =
      write_input("\xEF\xBB\xBF" + event(1) + "\r\n\r\n\n" + event(2) + "\noops\r\n" + event(3));
  ASSERT_TRUE(exited(run_on(input), 0));

  EXPECT_EQ(lines_of(out_), events(1, 4));
  const auto letters = dead_letters();
  ASSERT_THAT(reasons(letters), ElementsAre("invalid-json"));
  EXPECT_EQ(letters[0].string("/value"), "oops");
  EXPECT_EQ(letters[0].string("/source/file"), input.string());
  EXPECT_EQ(letters[0].integer("/source/line"), 5);
}

TEST_F(Files, AnEmptyInputEndsAtOnce) {
  ASSERT_TRUE(exited(run_on(write_input("")), 0));
  EXPECT_THAT(lines_of(out_), IsEmpty());
}

TEST_F(Files, AnUnusableTopicCreatesNoFile) {
  define_job(R"(
    events: {type: source, topic: JOB-in}
    write: {type: sink, input: events, topic-from: to, allow: ["JOB*", "__*", ".*"]})");
  Strings input = {"{}"};
  for (const std::string& topic : Strings{"a b", "", "..", "../x", std::string(250, 'x'), "other",
                                          in_, "JOB.changelog", "__consumer_offsets", out_}) {
    input.push_back(expand(R"({"to":")" + topic + R"("})"));
  }
  ASSERT_TRUE(exited(run_on(write_input(joined(input))), 0));

  EXPECT_THAT(reasons(dead_letters()),
              ElementsAre("topic-absent", "topic-illegal", "topic-illegal", "topic-illegal",
                          "topic-illegal", "topic-illegal", "topic-not-allowed", "topic-is-input",
                          "topic-reserved", "topic-reserved"));
  Strings created;
  for (const auto& file : fs::directory_iterator(output_)) created.push_back(file.path().stem());
  EXPECT_THAT(created, UnorderedElementsAre(out_, dead_letter_topic_));
  EXPECT_FALSE(fs::exists(directory_ / "x.jsonl"));
}

TEST_F(FileJobTest, FifteenMillionKeysAreKeptInASmallMemoryBudget) {
  constexpr int keys = 15'000'000;
  constexpr int repeats = 1'000'000;
  define_job(R"(
    events: {type: source, topic: JOB-in, format: raw}
    once: {type: dedup, input: events, key: kafka.value, ttl: 7d}
    write: {type: sink, input: once, topic: JOB-out})");
  set("node.memory", "256MiB");
  const fs::path input = directory_ / "keys";
  std::ofstream file(input);
  for (int key = 0; key < keys; ++key) file << key << '\n';
  for (int key = 0; key < keys; key += keys / repeats) file << key << '\n';
  file.close();

  const Exit exit = run_on(input);
  ASSERT_TRUE(exited(exit, 0));
  EXPECT_EQ(ledger().integer(expand("/jobs/JOB/steps/once/out")), keys);
  EXPECT_EQ(ledger().integer(expand("/jobs/JOB/steps/once/duplicates")), repeats);
#ifndef __SANITIZE_ADDRESS__  // Its own bookkeeping is larger than the budget.
  EXPECT_LE(exit.peak_rss, size_t{256} << 20);
#endif
}

}  // namespace
}  // namespace weir::testing
