#include <chrono>

#include "tests/support/job_test.hpp"
#include "tests/support/wait.hpp"

// What becomes of single records: bad ones, odd ones, and those with nowhere to go.

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;
using namespace std::chrono_literals;
using namespace std::string_literals;

/// As a record's timestamp.
int64_t from_now(std::chrono::milliseconds offset) {
  const auto time = std::chrono::system_clock::now() + offset;
  return std::chrono::floor<std::chrono::milliseconds>(time).time_since_epoch().count();
}

/// Each event goes to the topic in its field `to`, once for each `id`.
constexpr const char* routing_steps = R"(
  events: {type: source, topic: JOB-in}
  once: {type: dedup, input: events, key: id, ttl: 7d}
  write: {type: sink, input: once, topic-from: to, allow: ["JOB*", "__*"]})";

std::string addressed(size_t id, const std::string& topic) {
  return R"({"id":)" + std::to_string(id) + R"(,"to":")" + topic + R"("})";
}

class KafkaRecords : public KafkaJobTest {
 protected:
  /// With one shard, outputs and dead letters keep the order of the input.
  void keep_order() { set("jobs.JOB.shards", "1"); }
};

TEST_F(KafkaRecords, BinaryGarbageIsOneRecoverableDeadLetterDespiteAKill) {
  define_job(copy_steps);
  create_topics();
  Broker::send(in_, {{.value = event(1)},
                     {.value = "\xFF\x00"s, .key = "\xFE", .headers = {{"trace", "abc"}}}});
  WeirProcess weir(arguments());
  weir.run_until("it writes", [&] { return broker_.written(out_) > 0; });
  weir.stop(SIGKILL);
  Broker::send_values(in_, {event(2)});
  ASSERT_TRUE(exited(run_to_end(), 0));

  EXPECT_THAT(broker_.read_values(out_), UnorderedElementsAre(event(1), event(2)));
  const auto letters = dead_letters();
  ASSERT_THAT(reasons(letters), ElementsAre("invalid-utf8"));
  const Json& letter = letters[0];
  EXPECT_EQ(letter.string("/value_base64"), "/wA=");
  EXPECT_EQ(letter.string("/key_base64"), "/g==");
  EXPECT_EQ(letter.text("/headers"), R"([{"name":"trace","value":"abc"}])");
  EXPECT_EQ(letter.string("/step"), "events");
  EXPECT_NE(letter.string("/message"), "");
  EXPECT_EQ(letter.string("/source/topic"), in_);
  EXPECT_EQ(letter.integer("/source/partition"), 0);
  EXPECT_EQ(letter.integer("/source/offset"), 1);
}

TEST_F(KafkaRecords, MalformedJsonNeverTakesTheNextRecordWithIt) {
  define_job(R"(
    events: {type: source, topic: JOB-in}
    pick: {type: map, input: events, fields: [id]}
    write: {type: sink, input: pick, topic: JOB-out})");
  keep_order();
  create_topics();
  const std::vector<std::pair<std::string, std::string>> malformed = {
      {R"({"id":12x})", "invalid-json"},
      {R"({"id":007})", "invalid-json"},
      {"{\"id\":\"\xC3\x28\"}", "invalid-utf8"},
      {R"({"id":{"cut)", "invalid-json"},
      {R"({"id":"half \ud83d"})", "invalid-json"},
      {R"({"id":"half \ude00"})", "invalid-json"},
      {R"({"id":)" + std::string(100'000, '['), "too-deep"}};
  Strings input;
  Strings good;
  Strings expected_reasons;
  for (const auto& [text, reason] : malformed) {
    good.push_back(event(static_cast<int>(good.size())));
    input.insert(input.end(), {text, good.back()});
    expected_reasons.push_back(reason);
  }
  Broker::send_values(in_, input);
  ASSERT_TRUE(exited(run_to_end(), 0));

  EXPECT_EQ(broker_.read_values(out_), good);
  // Parsing the dead letters also checks that they are UTF-8.
  EXPECT_EQ(reasons(dead_letters()), expected_reasons);
}

TEST_F(KafkaRecords, LargeNumbersStayDistinctAndKeepTheirText) {
  define_job(R"(
    events: {type: source, topic: JOB-in}
    once: {type: dedup, input: events, key: id, ttl: 7d}
    pick: {type: map, input: once, fields: [id, amount]}
    write: {type: sink, input: pick, topic: JOB-out})");
  create_topics();
  const std::string first = R"({"id":228930314431312345,"amount":123456789012345678901234567890})";
  const std::string next = R"({"id":228930314431312346,"amount":1.10})";
  Broker::send_values(in_, {first, next, first});
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_THAT(broker_.read_values(out_), UnorderedElementsAre(first, next));
}

class Tombstones : public KafkaRecords {
 protected:
  Tombstones() {
    define_job(copy_steps);
    keep_order();
    create_topics();
    Broker::send(in_, {{.value = std::nullopt, .key = "gone"}, {.value = ""}, {.value = "null"}});
  }
};

TEST_F(Tombstones, DifferFromAnEmptyValueAndFromTheTextNull) {
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_THAT(broker_.read(out_), IsEmpty());
  const auto letters = dead_letters();
  ASSERT_THAT(reasons(letters), ElementsAre("tombstone", "empty-value", "not-an-object"));
  EXPECT_EQ(letters[0].string("/key"), "gone");
  EXPECT_EQ(letters[0].text("/value"), "null");
  EXPECT_EQ(letters[1].string("/value"), "");
  EXPECT_EQ(letters[2].string("/value"), "null");
}

TEST_F(Tombstones, CanBeDropped) {
  set("jobs.JOB.steps.events.tombstones", "drop");
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_THAT(broker_.read(out_), IsEmpty());
  EXPECT_THAT(reasons(dead_letters()), ElementsAre("empty-value", "not-an-object"));
}

TEST_F(Tombstones, AreStillNullWhenForwarded) {
  set("jobs.JOB.steps.events.tombstones", "forward");
  ASSERT_TRUE(exited(run_to_end(), 0));
  const Records written = broker_.read(out_);
  ASSERT_EQ(written.size(), 1);
  EXPECT_EQ(written[0].value, std::nullopt);
  EXPECT_EQ(written[0].key, "gone");
  EXPECT_THAT(reasons(dead_letters()), ElementsAre("empty-value", "not-an-object"));
}

TEST_F(KafkaRecords, KeyHeadersAndTimestampSurviveSplitAndDedup) {
  define_job(R"(
    events: {type: source, topic: JOB-in}
    by-sign: {type: split, input: events, routes: {positive: id > 0}}
    once: {type: dedup, input: by-sign.positive, key: id, ttl: 7d}
    write: {type: sink, input: once, topic: JOB-out})");
  create_topics();
  const Record sent = {
      .value = R"({ "id" : 1 })",
      .key = "\x00key\xFF"s,
      .headers = {{"t", "1"}, {"t", "2"}, {"raw", "\xFF\x00\x01"s}, {"null", {}}, {"empty", ""}},
      .timestamp = from_now(-1h)};
  Broker::send(in_, {sent});
  ASSERT_TRUE(exited(run_to_end(), 0));

  const Records written = broker_.read(out_);
  ASSERT_EQ(written.size(), 1);
  EXPECT_EQ(written[0].value, sent.value);
  EXPECT_EQ(written[0].key, sent.key);
  EXPECT_EQ(written[0].headers, sent.headers);
  EXPECT_EQ(written[0].timestamp, sent.timestamp);
}

TEST_F(KafkaRecords, AMissingTopicHoldsNothingUpAndItsEventCanBeResent) {
  define_job(routing_steps);
  create_topics();
  const std::string late = job_ + "-late";
  Broker::send_values(in_, {addressed(1, out_), addressed(2, late), addressed(3, out_)});
  WeirProcess weir(arguments());
  catch_up(weir);
  EXPECT_THAT(broker_.read_values(out_),
              UnorderedElementsAre(addressed(1, out_), addressed(3, out_)));
  const auto letters = dead_letters();
  ASSERT_THAT(reasons(letters), ElementsAre("topic-missing"));

  broker_.create_topic(late);
  const auto resend = [&] {
    Broker::send_values(in_, {letters[0].string("/value")});
    catch_up(weir);
    return broker_.read_values(late);
  };
  // Until weir notices the topic, each try is one more dead letter.
  weir.run_until("the resent event arrives", [&] { return !resend().empty(); });
  EXPECT_THAT(resend(), ElementsAre(addressed(2, late)));
}

TEST_F(KafkaRecords, EachKindOfUnusableTopicHasItsReason) {
  define_job(routing_steps);
  create_topics();
  const std::string missing = job_ + "-missing";
  const std::string forbidden = unique_name();
  const std::vector<std::pair<std::string, std::string>> targets = {
      {"a b", "topic-illegal"},
      {"", "topic-illegal"},
      {"..", "topic-illegal"},
      {"../x", "topic-illegal"},
      {job_ + std::string(250 - job_.size(), 'x'), "topic-illegal"},
      {forbidden, "topic-not-allowed"},
      {in_, "topic-is-input"},
      {changelog_, "topic-reserved"},
      {dead_letter_topic_, "topic-reserved"},
      {"__consumer_offsets", "topic-reserved"},
      {missing, "topic-missing"}};
  std::map<std::string, std::string> expected = {{R"({"id":-1})", "topic-absent"},
                                                 {R"({"id":-2,"to":null})", "topic-absent"}};
  for (const auto& [topic, reason] : targets) expected[addressed(expected.size(), topic)] = reason;
  Strings input = {addressed(0, out_)};
  for (const auto& [value, reason] : expected) input.push_back(value);
  Broker::send_values(in_, input);
  ASSERT_TRUE(exited(run_to_end(), 0));

  std::multimap<std::string, std::string> actual;
  for (const Json& letter : dead_letters()) {
    actual.emplace(letter.string("/value"), letter.string("/reason"));
  }
  EXPECT_THAT(actual, ElementsAreArray(expected));
  EXPECT_THAT(broker_.read_values(out_), ElementsAre(addressed(0, out_)));
  EXPECT_EQ(broker_.written(in_), input.size());
  EXPECT_EQ(broker_.partition_count(missing), 0);
  EXPECT_EQ(broker_.partition_count(forbidden), 0);
}

TEST_F(KafkaRecords, ATopicThatAnAclClosesMakesDeadLettersAndStopsNothing) {
  define_job(routing_steps);
  create_topics();
  const Strings closed = {job_ + "-no-configs", job_ + "-no-write"};
  for (const std::string& topic : closed) broker_.create_topic(topic);
  broker_.deny(closed[0], RD_KAFKA_ACL_OPERATION_DESCRIBE_CONFIGS);
  broker_.deny(closed[1], RD_KAFKA_ACL_OPERATION_WRITE);
  wait_until("the ACLs apply", [&] {
    const Exit check = WeirProcess(command_line("check", {"--connect"})).wait();
    return check.output.find("cannot write to " + closed[1]) != std::string::npos;
  });

  ASSERT_TRUE(process(
      {addressed(1, out_), addressed(2, closed[0]), addressed(3, closed[1]), addressed(4, out_)}));
  EXPECT_EQ(difference_from({addressed(1, out_), addressed(4, out_)}), "");
  EXPECT_THAT(reasons(dead_letters()), ElementsAre("topic-denied", "topic-denied"));

  broker_.deny(out_, RD_KAFKA_ACL_OPERATION_WRITE);
  set("jobs.JOB.steps.write.fallback", out_);
  Exit exit;
  wait_until("a fixed topic's denial halts the job", [&] {
    Broker::send_values(in_, {addressed(100 + broker_.written(in_), out_)});
    return (exit = run_to_end()).code != 0;
  });
  EXPECT_TRUE(exited(exit, 1, "authorization failed"));
}

TEST_F(KafkaRecords, OversizedOutputsBecomeDeadLettersThatFit) {
  define_job(copy_steps);
  keep_order();
  broker_.create_topic(in_, 1, {{"max.message.bytes", "4000000"}});
  broker_.create_topic(out_, 1, {{"max.message.bytes", "20000"}});
  broker_.create_topic(dead_letter_topic_, 1, {{"max.message.bytes", "200000"}});
  const auto padded = [](size_t size) { return R"({"pad":")" + std::string(size, 'x') + R"("})"; };
  // Together the ordinary ones are over the limit too, so they must not share one batch.
  const Strings ordinary(100, padded(1000));
  Strings input = ordinary;
  input.insert(input.begin() + 50, {padded(30'000), padded(2'000'000)});
  Broker::send_values(in_, input);
  ASSERT_TRUE(exited(run_to_end(), 0));

  EXPECT_EQ(broker_.read_values(out_), ordinary);
  const auto letters = dead_letters();
  ASSERT_THAT(reasons(letters), ElementsAre("too-large", "too-large"));
  EXPECT_EQ(letters[0].integer("/source/offset"), 50);
  EXPECT_EQ(letters[0].string("/value"), input[50]);
  EXPECT_FALSE(letters[0].has("/truncated"));
  EXPECT_EQ(letters[1].integer("/source/offset"), 51);
  EXPECT_EQ(letters[1].text("/truncated"), "true");
}

TEST_F(KafkaRecords, ACompactedTopicTakesOnlyRecordsWithAKey) {
  define_job(copy_steps);
  create_topics(1, {{"cleanup.policy", "compact"}});
  Broker::send(in_, {{.value = event(1)}, {.value = event(2), .key = "k"}});
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_THAT(broker_.read_values(out_), ElementsAre(event(2)));
  EXPECT_THAT(reasons(dead_letters()), ElementsAre("key-required"));
}

TEST_F(KafkaRecords, KeysGoToThePartitionThatJavaPicks) {
  define_job(copy_steps);
  broker_.create_topic(in_);
  broker_.create_topic(out_, 32);
  // From BuiltInPartitioner.partitionForKey in kafka-clients 4.4.0.
  const std::map<std::string, int> java = {{"fd7af248-ce5c-46a5-93d7-1c0c9005b99d", 26},
                                           {"", 25},
                                           {"a", 28},
                                           {"ab", 10},
                                           {"abc", 27},
                                           {"abcd", 20}};
  Records input;
  for (const auto& [key, partition] : java) input.push_back({.value = "{}", .key = key});
  Broker::send(in_, input);
  ASSERT_TRUE(exited(run_to_end(), 0));

  std::map<std::string, int> picked;
  for (const Record& record : broker_.read(out_)) picked[record.key.value()] = record.partition;
  EXPECT_EQ(picked, java);
}

TEST_F(KafkaRecords, TimestampsThatTheTopicWouldDropOrRefuseBecomeNow) {
  define_job(copy_steps);
  keep_order();
  broker_.create_topic(in_, 1,
                       {{"retention.ms", "-1"}, {"message.timestamp.after.max.ms", "86400000"}});
  broker_.create_topic(
      out_, 1, {{"retention.ms", "604800000"}, {"message.timestamp.after.max.ms", "3600000"}});
  const int64_t start = from_now(0ms);
  const Records sent = {{.value = event(1), .timestamp = from_now(-30 * 24h)},
                        {.value = event(2), .timestamp = from_now(2h)}};
  Broker::send(in_, sent);
  ASSERT_TRUE(exited(run_to_end(), 0));

  const Records written = broker_.read(out_);
  ASSERT_EQ(written.size(), sent.size());
  for (size_t i = 0; i < sent.size(); ++i) {
    EXPECT_EQ(written[i].value, sent[i].value);
    EXPECT_GE(written[i].timestamp, start);
    EXPECT_LE(written[i].timestamp, from_now(0ms));
    EXPECT_THAT(written[i].headers,
                ElementsAre(Pair("weir.timestamp", std::to_string(sent[i].timestamp))));
  }
}

}  // namespace
}  // namespace weir::testing
