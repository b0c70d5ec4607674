#include <ctime>

#include "tests/support/cluster_test.hpp"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

constexpr const char* routing_steps = R"(
  events: {type: source, topic: JOB-in}
  once: {type: dedup, input: events, key: id, ttl: 7d}
  route: {type: sink, input: once, topic-from: '"JOB-" + to', allow: [JOB-*]})";

class Replay : public ClusterTest {
 protected:
  Replay() { create_topics(2); }

  static std::string to(int id, const std::string& topic) {
    return R"({"id":)" + std::to_string(id) + R"(,"to":")" + topic + "\"}";
  }

  std::string topic(const std::string& suffix) const { return job_ + "-" + suffix; }
  Strings values(const std::string& suffix) { return broker_.read_values(topic(suffix)); }

  std::string replay(const Strings& options = {}) {
    const Exit exit = weir("replay", options);
    EXPECT_TRUE(exited(exit, 0));
    return exit.output;
  }

  void replay_and_run(const Strings& options = {}) {
    replay(options);
    ASSERT_TRUE(exited(run_to_end(), 0));
  }
};

TEST_F(Replay, SendsEachEventOnceThroughTwoRunningNodesAndRepeatsNoBranch) {
  define_job(std::string(routing_steps) + R"(
  archive: {type: sink, input: once, topic: JOB-out}
  audit: {type: sink, input: events, topic: JOB-audit})");
  broker_.create_topic(topic("audit"));
  start_nodes(2);
  Strings sent;
  for (int id = 0; id < 40; ++id) sent.push_back(to(id, "late"));
  spread(sent);
  catch_up();
  ASSERT_EQ(dead_letters().size(), 40);

  broker_.create_topic(topic("late"));
  EXPECT_THAT(replay({"--dry-run"}), HasSubstr("40 dead letter(s) would be sent"));
  EXPECT_EQ(broker_.written(job_ + ".weir-replay"), 0);
  EXPECT_THAT(replay(), HasSubstr("40  topic-missing at step route: sent"));
  EXPECT_THAT(replay(), HasSubstr("40  topic-missing at step route: were sent before"));
  // A node may have looked for the topic a moment before it was there.
  run_until("all arrive", [&] { return replay(), values("late").size() >= sent.size(); });
  stop_nodes();

  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_EQ(
      difference({{"late", sent}, {"out", sent}, {"audit", sent}},
                 {{"late", values("late")}, {"out", values("out")}, {"audit", values("audit")}}),
      "");
}

TEST_F(Replay, KeepsTheRecordAndItsOriginThroughASecondFailure) {
  define_job(R"(
  events: {type: source, topic: JOB-in, format: raw}
  route:
    type: sink
    input: events
    topic-from: kafka.topic + "-" + string(kafka.partition) + "-" + string(kafka.offset)
    allow: [JOB-in-*])");
  const Record record{.value = "\xFF",
                      .key = std::string("k\0\xFE", 3),
                      .headers = {{"t", "1"}, {"t", "\xFF"}, {"none", std::nullopt}},
                      .timestamp = 1000 * (std::time(nullptr) - 60),
                      .partition = 1};
  Broker::send(in_, {record});
  ASSERT_TRUE(exited(run_to_end(), 0));
  replay_and_run();
  const Strings letters = broker_.read_values(dead_letter_topic_);
  ASSERT_EQ(letters.size(), 2);
  EXPECT_EQ(letters[0], letters[1]);

  broker_.create_topic(topic("in-1-0"));
  replay_and_run();
  const Records arrived = broker_.read(topic("in-1-0"));
  ASSERT_EQ(arrived.size(), 1);
  EXPECT_EQ(std::tie(arrived[0].value, arrived[0].key, arrived[0].headers, arrived[0].timestamp),
            std::tie(record.value, record.key, record.headers, record.timestamp));
}

TEST_F(Replay, DeduplicatesEventsThatGotThroughNowhere) {
  define_job(routing_steps);
  ASSERT_TRUE(process({to(1, "late"), to(1, "late"), to(2, "late")}));
  broker_.create_topic(topic("late"));
  ASSERT_TRUE(process({to(2, "late")}));
  replay_and_run();
  ASSERT_TRUE(process({to(1, "late")}));
  EXPECT_THAT(values("late"), UnorderedElementsAre(to(1, "late"), to(2, "late")));
}

TEST_F(Replay, LettersOfOneEventGoTogetherAndTheBranchThatStillFailsFollowsLater) {
  define_job(std::string(routing_steps) + R"(
  copy: {type: sink, input: once, topic-from: '"JOB-copy-" + to', allow: [JOB-*]})");
  ASSERT_TRUE(process({to(1, "late")}));
  broker_.create_topic(topic("late"));
  replay_and_run({"--step", "route"});
  broker_.create_topic(topic("copy-late"));
  replay_and_run();
  replay_and_run();
  EXPECT_THAT(values("late"), ElementsAre(to(1, "late")));
  EXPECT_THAT(values("copy-late"), ElementsAre(to(1, "late")));
}

TEST_F(Replay, FiltersByReasonAndTime) {
  define_job(routing_steps);
  ASSERT_TRUE(process({"not json", to(1, "late")}));
  broker_.create_topic(topic("late"));
  EXPECT_THAT(replay({"--until", "1h"}), HasSubstr("0 dead letter(s) sent"));
  EXPECT_THAT(replay({"--since", "2999-01-01"}), HasSubstr("0 dead letter(s) sent"));
  replay_and_run({"--reason", "topic-missing", "--since", "1h"});
  EXPECT_THAT(values("late"), ElementsAre(to(1, "late")));
  EXPECT_THAT(reasons(dead_letters()), UnorderedElementsAre("invalid-json", "topic-missing"));
  EXPECT_TRUE(exited(weir("replay", {"--since", "yesterday"}), 2, "expected a time"));
}

TEST_F(Replay, SendsOnlyTheElementsThatFailed) {
  define_job(R"(
  events: {type: source, topic: JOB-in}
  items: {type: explode, input: events, each: batch}
  route: {type: sink, input: items, topic-from: '"JOB-" + to', allow: [JOB-*]})");
  ASSERT_TRUE(
      process({R"({"batch":[)" + to(1, "out") + "," + to(2, "late") + "," + to(3, "late") + "]}"}));
  replay_and_run();
  broker_.create_topic(topic("late"));
  replay_and_run();
  EXPECT_THAT(values("out"), ElementsAre(to(1, "out")));
  EXPECT_THAT(values("late"), ElementsAre(to(2, "late"), to(3, "late")));
}

TEST_F(Replay, SaysWhichLettersItCannotSendExactly) {
  define_job(R"(
  events: {type: source, topic: JOB-in}
  one: {type: filter, input: events, where: id == 1}
  odd: {type: filter, input: events, where: id % 2 == 1}
  route: {type: sink, input: [one, odd], topic-from: '"JOB-" + to', allow: [JOB-*]})");
  ASSERT_TRUE(process({to(3, "late")}));
  Broker::send_values(dead_letter_topic_, {"", "[]", R"({"step":1})"});
  EXPECT_THAT(replay(), HasSubstr("cannot be sent: an event can reach step route by two ways"));
  EXPECT_THAT(broker_.read(job_ + ".weir-replay"), IsEmpty());
}

TEST_F(Replay, AResetDoesNotRepeatIt) {
  define_job(R"(
  events: {type: source, topic: JOB-in}
  route: {type: sink, input: events, topic-from: '"JOB-" + to', allow: [JOB-*]})");
  ASSERT_TRUE(process({to(1, "late")}));
  broker_.create_topic(topic("late"));
  replay_and_run();
  ASSERT_TRUE(exited(weir("reset", {"--to", "earliest", "--yes"}), 0));
  ASSERT_TRUE(exited(run_to_end(), 0));
  // Once by the replay, and once by reading the input again.
  EXPECT_EQ(values("late").size(), 2);
}

}  // namespace
}  // namespace weir::testing
