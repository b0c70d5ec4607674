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

std::string as_utf16(std::u16string_view text, bool is_big_endian = false) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + std::u16string(text)) {
    for (const bool is_high : {is_big_endian, !is_big_endian})
      bytes += static_cast<char>(is_high ? unit >> 8 : unit);
  }
  return bytes;
}

/// Files as other programs save them, each read from a file and from a pipe.
class SavedFiles : public Files {
 protected:
  SavedFiles() { define_source("json"); }

  void define_source(const std::string& format) {
    define_job("\n    events: {type: source, topic: JOB-in, format: " + format + R"(}
    pick: {type: map, input: events, fields: [id]}
    write: {type: sink, input: pick, topic: JOB-out})");
  }
  void define_csv() { define_source("csv, columns: [id, name, city], fields: {id: int}"); }

  Exit run_afresh(const std::string& text, bool is_piped = false) {
    fs::remove_all(state_);
    fs::remove_all(output_);
    const fs::path input = write_input(text);
    return is_piped ? WeirProcess(arguments_for("-"), input).wait() : run_on(input);
  }

  void expect_read(const std::string& text, const Strings& output, const Strings& letters = {}) {
    SCOPED_TRACE(text.substr(0, 200));
    for (const bool is_piped : {false, true}) {
      ASSERT_TRUE(exited(run_afresh(text, is_piped), 0));
      EXPECT_EQ(lines_of(out_), output);
      Strings found;
      for (const Json& letter : dead_letters())
        found.push_back(std::to_string(letter.integer("/source/line")) + letter.string("/reason"));
      EXPECT_EQ(found, letters);
    }
  }
};

TEST_F(SavedFiles, JsonIsReadInAnyLayout) {
  for (const std::string& text : Strings{
           R"([{"id":1,"s":"}],\"{\\"},{"id":2,"l":[{},[]]}])",
           "\xEF\xBB\xBF[\r\n  {\r\n    \"id\": 1\r\n  },\r\n  {\r\n    \"id\": 2\r\n  }\r\n]\r\n",
           "{\n  \"id\": 1,\n  \"l\": [\n    {\"id\": 9}\n  ]\n}\n{\n  \"id\": 2\n}",
           "[{\"id\":1}]\n[{\"id\":2}]\n", "{\"id\":1}\r{\"id\":2}\r",
           as_utf16(u"{\"id\":1,\"s\":\"\U0001F600\"}\r\n{\"id\":2}\r\n"),
           as_utf16(u"[{\"id\":1},{\"id\":2}]", true)}) {
    expect_read(text, events(1, 3));
  }
  expect_read("[]\n", {});
  expect_read("[\n{\"id\":1},\nnull,\n{\n\"id\":,\n},\n{\"id\":2}\n]", events(1, 3),
              {"3not-an-object", "4invalid-json"});
}

TEST_F(SavedFiles, ABrokenFirstLineOfJsonLinesIsOneDeadLetter) {
  for (const std::string line :
       {"{", R"({"id":)", R"({"l":[)", R"({"id":0,)", R"({"s":"a)", R"([{"id":0)", "[INFO] up"}) {
    expect_read(line + "\n" + joined(events(1, 3)) + "{\n" + event(3), events(1, 4),
                {"1invalid-json", "4invalid-json"});
  }
}

TEST_F(SavedFiles, WhatCannotBeReadStopsTheRunWithItsCause) {
  const auto broken = [](const std::string& why) {
    return "line 3: the JSON value that begins here is broken: " + why;
  };
  const std::string start = "[\n{\"id\":1},\n";
  EXPECT_TRUE(exited(run_afresh(start + "{\"id\":2"), 1, broken("the input ends")));
  EXPECT_TRUE(exited(run_afresh(start + "{\"id:2},\n{}]"), 1, broken("a quote is never closed")));
  EXPECT_TRUE(exited(run_afresh(start + "{\"id\":2,\n{}]"), 1, broken("its brackets")));
  EXPECT_TRUE(exited(run_afresh(start + R"("in":{"id":9}}])"), 1, broken("it does not begin")));
  EXPECT_TRUE(exited(run_afresh(as_utf16(u"{}\n") + "x"), 1, "UTF-16"));
  EXPECT_TRUE(exited(run_afresh("PK\x03\x04\x14"), 2, "ZIP archive or a workbook"));
}

TEST_F(SavedFiles, AnArrayResumesAfterItWasCutOffAndAfterItGrew) {
  const auto array = [](int count) {
    std::u16string text = u"[";
    for (const char c : joined(events(0, count))) c == '\n' ? text += u",\r\n" : text += c;
    return as_utf16(text.substr(0, text.size() - 3) + u"]");
  };
  set("jobs.JOB.commit-interval", "1ms");
  const std::string whole = array(200'000);
  ASSERT_TRUE(exited(run_on(write_input(whole.substr(0, whole.size() - 6))), 1, "line 200000"));
  ASSERT_TRUE(exited(run_on(write_input(whole)), 0));
  ASSERT_TRUE(exited(run_on(write_input(array(200'010))), 0));
  EXPECT_EQ(lines_of(out_), events(0, 200'010));
}

TEST_F(SavedFiles, CsvIsReadAsSpreadsheetsSaveIt) {
  define_csv();
  for (const std::string& text :
       Strings{"Monthly report,,\r\nBy,Ann\r\n,,\r\nID,Name,City\r\n1,a,b\r\n,,\r\n2,c,d\r\n,,\r\n",
               "sep=,\nid,name,city\n1,a,b\n2,c,d", "id,name,city\r1,\"a\nb\",c\r2,c,d\r",
               "1,a,b\nid,name,city\n2,c,d\n", "1,,\n2,,\n",
               as_utf16(u"\"id\",\"name\",\"city\"\r\n\"1\",é,b\r\n2,c,d\r\n")}) {
    expect_read(text, events(1, 3));
  }
}

TEST_F(SavedFiles, AHeaderWithAnotherSeparatorNamesIt) {
  define_csv();
  EXPECT_TRUE(exited(run_afresh("sep=;\n\"id\";\"name\";\"city\"\n1;a,b,c;d\n"), 2, "separator: "));
  EXPECT_TRUE(exited(run_afresh("id\tname\tcity\n1\ta\tb\n"), 2, "separator: tab"));
}

TEST_F(SavedFiles, ARecordPastALimitIsOneDeadLetter) {
  const std::string huge = R"({"s":")" + std::string(16 << 20, 'x') + "\"}";
  const std::string deep = "{\"l\":" + std::string(500'000, '[') + std::string(500'000, ']') + "}";
  const Strings letters{"1too-large", "2too-deep"};
  expect_read(huge + "\n" + deep + "\n" + event(1), {event(1)}, letters);
  expect_read("[" + huge + ",\n" + deep + ",\n" + event(1) + "]", {event(1)}, letters);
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

TEST_F(Files, AMapsOutputIsBounded) {
  define_job(R"(
    events: {type: source, topic: JOB-in}
    grow: {type: map, input: events, fields: {a: s, b: s, c: s, d: s, e: s}}
    write: {type: sink, input: grow, topic: JOB-out})");
  const std::string large = R"({"s":")" + std::string(13 << 20, 'x') + "\"}\n";
  ASSERT_TRUE(exited(run_on(write_input(large + "{}")), 0));
  EXPECT_THAT(reasons(dead_letters()), ElementsAre("too-large"));
  EXPECT_EQ(lines_of(out_).size(), 1);
}

TEST_F(Files, TinyEventsInAJobOfManyFieldsTakeLittleMemory) {
  std::string fields = "f0";
  for (int field = 1; field < 2'000; ++field) fields += ", f" + std::to_string(field);
  define_job(R"(
    events: {type: source, topic: JOB-in}
    none: {type: filter, input: events, where: has(f0)}
    pick: {type: map, input: none, fields: [)" +
             fields + R"(]}
    write: {type: sink, input: pick, topic: JOB-out})");
  set("node.threads", "1");
  const Exit exit = run_on(write_input(joined(Strings(30'000, "{}"))));
  ASSERT_TRUE(exited(exit, 0));
  EXPECT_EQ(ledger().integer(expand("/jobs/JOB/steps/none/rejected")), 30'000);
#ifndef __SANITIZE_ADDRESS__
  EXPECT_LE(exit.peak_rss, size_t{300} << 20);
#endif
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
