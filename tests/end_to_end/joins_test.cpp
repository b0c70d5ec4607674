#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>

#include "messages/time.hpp"
#include "state/local_state.hpp"
#include "tests/support/cluster_test.hpp"
#include "tests/support/wait.hpp"

namespace weir::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr const char* red_green_yaml = WEIR_SOURCE_DIR "/config/jobs/red-green.yaml";
constexpr const char* red_sample = WEIR_SOURCE_DIR "/config/jobs/samples/red.csv";
constexpr const char* green_sample = WEIR_SOURCE_DIR "/config/jobs/samples/green.jsonl";

/// Each visit has a red event, a green one 3 ms later and one 10 ms earlier, and a lone red event.
struct Visits {
  explicit Visits(int count) {
    for (int id = 0; id < count; ++id) {
      const auto json = [&](int time) {
        return fmt::format(R"({{"id":{},"timestamp":{},"session":"s{}"}})", id, time, id);
      };
      red.insert(red.end(), {fmt::format("{0},100,s{0}", id), fmt::format("{0},100,lone{0}", id)});
      green.insert(green.end(), {json(90), json(103)});
      expected["result"].push_back(
          fmt::format(R"({{"greenId":{0},"redId":{0},"session":"s{0}","timestamp":100}})", id));
      expected["not-matched-events"].push_back(
          fmt::format(R"({{"left":{},"right":{},"diff":10}})", json(100), json(90)));
      expected["unpaired-events"].push_back(red.back());
    }
  }

  Strings red;
  Strings green;
  Outputs expected;
};

/// Each id comes twice, far apart. Its first copy pairs with the next id's, which has its `k`.
struct Staged {
  static constexpr const char* steps = R"(
  events: {type: source, topic: JOB-in}
  once: {type: dedup, input: events, key: id, ttl: 7d}
  sides: {type: split, input: once, routes: {even: id % 2 == 0, odd: "true"}}
  match: {type: join, kind: interval, before: 1s, after: 1s, left: sides.even, right: sides.odd, key: k, time: "5 + 0 * id"}
  write: {type: sink, input: match, topic: JOB-out})";

  explicit Staged(int ids) {
    for (int id = 0; id < 2 * ids; ++id)
      input.push_back(fmt::format(R"({{"id":{},"k":{}}})", id % ids, id % ids / 2));
    for (int id = 0; id < ids; id += 2)
      pairs.push_back(
          fmt::format(R"({{"left":{},"right":{},"diff":0}})", input[id], input[id + 1]));
  }

  Strings input;
  Strings pairs;
};

class JoinFiles : public FileJobTest {
 protected:
  fs::path write_lines(const std::string& name, const Strings& lines) const {
    return directory_.write(name, fmt::format("{}\n", fmt::join(lines, "\n")));
  }

  Strings red_green(const fs::path& red, const fs::path& green) {
    config_ = red_green_yaml;
    return arguments({"--input", "red=" + red.string(), "--input", "green=" + green.string(),
                      "--output-dir", output_, "--summary", summary_});
  }

  /// Kills a run once the condition holds, unless it ends first.
  static void kill_when(const Strings& arguments, const std::function<bool()>& condition) {
    WeirProcess weir(arguments);
    wait_until("it is time to kill", [&] { return !weir.is_running() || condition(); });
    EXPECT_THAT(weir.stop(SIGKILL).code, ::testing::AnyOf(0, 128 + SIGKILL));
  }

  std::function<bool()> grows(const fs::path& file) const {
    const auto size = [file] { return fs::exists(file) ? fs::file_size(file) : 0; };
    return [size, before = size()] { return size() > before; };
  }
};

TEST_F(JoinFiles, RedGreenRunsOnItsSamples) {
  ASSERT_TRUE(exited(WeirProcess(red_green(red_sample, green_sample)).wait(), 0));
  EXPECT_THAT(lines_of("result"),
              ::testing::UnorderedElementsAre(
                  R"({"greenId":12,"redId":1,"session":"visit-a","timestamp":1700000000100})",
                  R"({"greenId":14,"redId":3,"session":"visit-b","timestamp":1700000005350})"));
  EXPECT_THAT(lines_of("unpaired-events"), ::testing::Contains("4,1700000009000,visit-c"));
  EXPECT_EQ(
      ledger().text("/jobs/red-green/steps/match"),
      R"({"in":10,"out":2,"others":3,"unpaired":2,"overflow":0,"late":0,"dead-letter":0,"paired":7,"repeated":1,"held":0})");
}

TEST_F(JoinFiles, RedGreenSurvivesKills) {
  const Visits visits(40'000);
  set("jobs.red-green.commit-interval", "10ms");
  set("node.memory", "64MiB");
  const Strings run =
      red_green(write_lines("red.csv", visits.red), write_lines("green.jsonl", visits.green));
  for (int kill = 0; kill < 3; ++kill) kill_when(run, grows(output_ / "result.jsonl"));
  ASSERT_TRUE(exited(WeirProcess(run).wait(), 0));
  EXPECT_EQ(difference(visits.expected, read_outputs(output_)), "");
}

TEST_F(JoinFiles, AStagedJobSurvivesKillsInBothStages) {
  const Staged staged(100'000);
  define_job(Staged::steps);
  set("jobs.JOB.commit-interval", "10ms");
  const Strings run = arguments_for(write_lines("events.jsonl", staged.input));
  kill_when(run, grows(state_ / job_ / "spools" / (job_ + ".to.match.link.0")));
  for (int kill = 0; kill < 2; ++kill) kill_when(run, grows(output_ / (out_ + ".jsonl")));
  for (int again = 0; again < 2; ++again) {
    ASSERT_TRUE(exited(WeirProcess(run).wait(), 0));
    EXPECT_EQ(difference({{out_, staged.pairs}}, read_outputs(output_)), "");
  }
}

class CsvFiles : public FileJobTest {
 protected:
  CsvFiles() {
    define_job(R"(
  events: {type: source, topic: JOB-in, format: csv, columns: [id, note]}
  json: {type: map, input: events, fields: [id, note]}
  write: {type: sink, input: json, topic: JOB-out})");
  }

  Exit run_with(const std::string& text) const {
    return run_on(directory_.write("rows.csv", text));
  }
};

TEST_F(CsvFiles, AHeaderIsSkippedHoweverItIsSpelt) {
  ASSERT_TRUE(exited(
      run_with("\xEF\xBB\xBF\" ID\" , Note ,more\r\nnote,a\r\n\r\nid,note\r\n2,\"b\r\nc\""), 0));
  EXPECT_THAT(lines_of(out_),
              ElementsAre(R"({"id":"note","note":"a"})", R"({"id":"2","note":"b\r\nc"})"));
  EXPECT_THAT(dead_letters(), IsEmpty());
}

TEST_F(CsvFiles, AHeaderInAnotherOrderIsRefused) {
  EXPECT_TRUE(exited(run_with("note,id\na,1\n"), 2, "list them in the file's order"));
  EXPECT_THAT(lines_of(out_), IsEmpty());
}

TEST_F(CsvFiles, AStrayQuoteCostsOnlyItsOwnLine) {
  ASSERT_TRUE(exited(run_with("1,\"a\nb\"\n2,\"open\n3,\"c\"\n4,\"open\n5,d\n"), 0));
  EXPECT_THAT(lines_of(out_), ElementsAre(R"({"id":"1","note":"a\nb"})", R"({"id":"3","note":"c"})",
                                          R"({"id":"5","note":"d"})"));
  const auto letters = dead_letters();
  ASSERT_THAT(reasons(letters), ElementsAre("invalid-csv", "invalid-csv"));
  EXPECT_EQ(letters[1].integer("/source/line"), 5);
}

TEST_F(CsvFiles, RowsOfManyLinesSpanReadsAndRuns) {
  std::string text = "id,note\n";
  Strings expected;
  for (int id = 0; id < 30'000; ++id) {
    text += fmt::format("{0},\"id,note\n{0},\"\"x\"\"\n\"\n", id);
    expected.push_back(fmt::format(R"({{"id":"{0}","note":"id,note\n{0},\"x\"\n"}})", id));
    if (id % 10'000 != 9'999) continue;
    ASSERT_TRUE(exited(run_with(text), 0));
  }
  EXPECT_EQ(difference({{out_, expected}}, read_outputs(output_)), "");
}

/// red-green.yaml names its topics outright, so these tests take turns.
class RedGreenKafka : public KafkaJobTest {
 protected:
  RedGreenKafka() {
    config_ = red_green_yaml;
    set("jobs.red-green.group-id", job_);
    set("jobs.red-green.steps.match.wait", "1s");
    set("jobs.red-green.steps.match.ttl", "2s");
    for (const auto* topic : {"red", "green", "result", "not-matched-events", "unpaired-events"}) {
      broker_.delete_topic(topic);
      broker_.create_topic(topic, 2);
    }
  }

  static void send(const std::string& topic, const Strings& values) {
    Records records;
    for (const std::string& value : values)
      records.push_back({.value = value, .partition = static_cast<int>(records.size() / 3 % 2)});
    Broker::send(topic, records);
  }

  void start_node() {
    struct Cluster : ClusterTest {
      using ClusterTest::address;
    };
    const int number = static_cast<int>(nodes_.size());
    nodes_.emplace_back(command_line("run", {"--set", "cluster.listen=" + Cluster::address(number),
                                             "--state-dir", directory_ / std::to_string(number)}));
  }

  void expect_outputs() {
    for (const auto& entry : visits_.expected) {
      nodes_[0].run_until(entry.first + " is complete",
                          [&] { return broker_.read(entry.first).size() >= entry.second.size(); });
    }
    for (WeirProcess& node : nodes_) node.signal(SIGTERM);
    for (WeirProcess& node : nodes_) EXPECT_TRUE(exited(node.wait(), 0));
    Outputs actual;
    for (const auto& entry : visits_.expected)
      actual[entry.first] = broker_.read_values(entry.first);
    EXPECT_EQ(difference(visits_.expected, actual), "");
  }

  const Visits visits_{2'000};
  std::deque<WeirProcess> nodes_;
};

TEST_F(RedGreenKafka, RunsOnThreeNodes) {
  send("red", visits_.red);
  send("green", visits_.green);
  for (int node = 0; node < 3; ++node) start_node();
  nodes_[0].run_until("all nodes are in the group", [&] { return broker_.is_stable(job_, 3); });
  expect_outputs();
}

TEST_F(RedGreenKafka, OnOneNodeAnOutageLongerThanTheTtlUnpairsOnlyLoneEvents) {
  send("red", visits_.red);
  set("jobs.red-green.steps.match.ttl", "4s");
  ASSERT_TRUE(exited(run_to_end(), 0));
  const Millis expired = wall_clock() + 4'000;
  send("green", visits_.green);
  wait_until("the TTL is over", [&] { return wall_clock() > expired; });
  nodes_.emplace_back(arguments());
  expect_outputs();
}

TEST_F(RedGreenKafka, ARestartBringsBackPagesThatWereWithheldFromItsStore) {
  const auto store = state_ / "red-green" / "kafka";
  send("red", visits_.red);
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_TRUE(LocalState(store, {}).stored(0).value().lacks_after);
  EXPECT_EQ(LocalState(store, {}).disk_bytes(0), 0);

  ASSERT_TRUE(exited(run_to_end(), 0, "(16 from a local store)"));
  EXPECT_FALSE(LocalState(store, {}).stored(0).value().lacks_after);
  send("green", visits_.green);
  WeirProcess node(arguments());
  const Strings& expected = visits_.expected.at("result");
  node.run_until("all are paired",
                 [&] { return broker_.read("result").size() >= expected.size(); });
  EXPECT_EQ(difference({{"result", expected}}, {{"result", broker_.read_values("result")}}), "");
}

TEST_F(RedGreenKafka, AStoreThatWithheldPagesIsDroppedIfTheChangelogLacksItsLastCommit) {
  send("red", visits_.red);
  ASSERT_TRUE(exited(run_to_end(), 0));
  {
    LocalState state(state_ / "red-green" / "kafka", {});
    ShardWrite ahead{.shard = 0, .stored = state.stored(0).value()};
    ++ahead.stored.changelog_offset;
    state.write({&ahead, 1});
  }
  EXPECT_TRUE(exited(run_to_end(), 0, "(0 from a local store)"));
}

using JoinKafka = ClusterTest;

TEST_F(JoinKafka, UntilEndFinishesEveryStage) {
  const Staged staged(5'000);
  define_job(Staged::steps);
  create_topics(2);
  spread(staged.input);
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_EQ(difference_from(staged.pairs), "");
}

TEST_F(JoinKafka, AnEventClockJoinGivesTheSameOnOneNodeAndThree) {
  define_job(R"(
  events: {type: source, topic: JOB-in}
  sides: {type: split, input: events, routes: {l: id % 3 == 0, r: "true"}}
  match: {type: join, kind: nearest, clock: event, wait: 300ms, ttl: 100ms, left: sides.l, right: sides.r, key: k, time: t}
  write: {type: sink, input: [match, match.others, match.unpaired], topic: JOB-out})");
  create_topics(3);
  Strings input;
  for (int id = 0; id < 3'000; ++id)
    input.push_back(
        fmt::format(R"({{"id":{},"k":{},"t":{}}})", id, id * id % 37, id * 5 + id * 7919 % 900));
  // These move time past all the rest, in every partition.
  for (int id = 0; id < 3; ++id) input.push_back(R"({"id":0,"k":"end","t":1000000})");
  spread(input);

  ASSERT_TRUE(exited(run_to_end(), 0));
  const Strings alone = broker_.read_values(out_);
  ASSERT_GT(alone.size(), 1'000);
  set("jobs.JOB.group-id", job_ + "-three");
  broker_.delete_topic(in_);
  broker_.create_topic(in_, 3);
  set("jobs.JOB.steps.events.idle-after", "1h");
  for (int node = 1; node <= 3; ++node) start(node);
  run_until("all nodes are in the group", [&] { return broker_.is_stable(job_ + "-three", 3); });
  spread(input);
  run_until("the output is complete",
            [&] { return broker_.read(out_).size() >= 2 * alone.size(); });
  stop_nodes();
  const Strings both = broker_.read_values(out_);
  EXPECT_EQ(difference({{out_, alone}}, {{out_, {both.begin() + std::ssize(alone), both.end()}}}),
            "");
  EXPECT_THAT(dead_letters(), IsEmpty());
}

}  // namespace
}  // namespace weir::testing
