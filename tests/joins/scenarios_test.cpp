#include "config/load.hpp"
#include "tests/joins/join_job.hpp"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

constexpr Millis second = 1'000;
constexpr Millis day = 86'400'000;
constexpr Millis year_2099 = 4'070'908'800'000;
constexpr const char* nearest = "kind: nearest, wait: 60s, ttl: 3m";

Item left(Millis time, int key = 1) {
  return {false, key, time};
}
Item right(Millis time, int key = 1) {
  return {true, key, time};
}

std::string pair_of(const Item& left, const Item& right) {
  return interval_oracle({left, right}, day, day, "all").at("out").front();
}

auto has_reason(const std::string& reason) {
  return Field(&DeadLetter::reason, reason);
}

/// `steps` are lines of YAML, and the step `last` is written to the topic out.
std::string job_of(const Strings& steps) {
  std::string yaml = "jobs:\n  job:\n    shards: 2\n    steps:";
  for (const std::string& step : steps) yaml.append("\n      ").append(step);
  return yaml + "\n      write: {type: sink, input: last, topic: out}";
}

TEST(NearestJoin, GivesOnePairAndTwoOthersInEveryArrivalOrder) {
  JobDriver job(join_job(nearest));
  std::vector<Millis> order{90, 100, 103, 110};
  Outputs expected;
  int key = 0;
  do {
    ++key;
    for (const Millis time : order) {
      push(job, time == 100 ? left(time, key) : right(time, key));
      job.settle();
    }
    expected["out"].push_back(pair_of(left(100, key), right(103, key)));
    for (const Millis time : {90, 110})
      expected["others"].push_back(pair_of(left(100, key), right(time, key)));
  } while (std::ranges::next_permutation(order).found);
  job.advance(60 * second - 1);
  EXPECT_THAT(job.take_all(), IsEmpty());
  job.advance(1);
  EXPECT_EQ(difference(expected, take_outputs(job)), "");
}

TEST(NearestJoin, APairHasTheKeyTheLaterTimestampAndNoHeaders) {
  JobDriver job(join_job(nearest));
  const Millis now = job.now();
  job.push_record("l", {R"({"k":"a","t":5})", "x", {{"h", "1"}}, now - 1});
  job.push_record("r", {R"({ "k": "a", "t": 9 })", "y", {{"h", "2"}}, now - 7});
  job.push("r", R"({"k":"a","t":9})");
  job.end();
  const auto pairs = job.take("out");
  ASSERT_THAT(pairs, SizeIs(1));
  EXPECT_EQ(pairs[0].value, R"({"left":{"k":"a","t":5},"right":{"k":"a","t":9},"diff":4})");
  EXPECT_EQ(pairs[0].key, "a");
  EXPECT_EQ(pairs[0].timestamp, now - 1);
  EXPECT_THAT(pairs[0].headers, IsEmpty());
  EXPECT_EQ(job.figures("join").at("repeated"), 1);
}

TEST(NearestJoin, AnEventThatIsNotCompactJsonPairsOrLeavesUnchangedAtAnySize) {
  for (const size_t size : {1, 2'000}) {
    JobDriver job(join_job(nearest));
    const std::string text = '"' + std::string(size, 'x') + '"';
    const auto spaced = [&](const std::string& key) {
      return (R"({ "k": )" + key).append(R"(, "t": 5, "text": )").append(text).append(" }");
    };
    job.push("l", spaced("1"));
    job.push("l", spaced("2"));
    job.push("r", R"({"k":1,"t":6})");
    job.settle();
    job.crash();
    job.end();
    const Outputs expected{
        {"out",
         {R"({"left":{"k":1,"t":5,"text":)" + text + R"(},"right":{"k":1,"t":6},"diff":1})"}},
        {"unpaired", {spaced("2")}}};
    EXPECT_EQ(difference(expected, take_outputs(job)), "");
  }
}

TEST(NearestJoin, ALoneEventLeavesUnchangedWhenDueAcrossARestart) {
  JobDriver job(join_job(nearest));
  const TopicRecord sent{R"({ "k": 1, "t": 5 })", "x", {{"h", "1"}}, job.now()};
  job.push_record("l", sent);
  job.advance(100 * second);
  job.crash();
  job.advance(80 * second - 1);
  EXPECT_THAT(job.take_all(), IsEmpty());
  job.advance(1);
  const auto unpaired = job.take("unpaired");
  ASSERT_THAT(unpaired, SizeIs(1));
  EXPECT_EQ(
      std::tie(unpaired[0].value, unpaired[0].key, unpaired[0].headers, unpaired[0].timestamp),
      std::tie(sent.value, sent.key, sent.headers, sent.timestamp));
  job.crash();
  job.advance(day);
  EXPECT_THAT(job.take_all(), IsEmpty());
}

TEST(NearestJoin, APartnerInALaggingPartitionStillPairs) {
  JobDriver job(join_job(nearest));
  job.hold("r");
  push(job, left(100));
  push(job, right(103));
  job.advance(day);
  EXPECT_THAT(job.take_all(), IsEmpty());
  job.release("r");
  job.advance(60 * second);
  EXPECT_EQ(difference({{"out", {pair_of(left(100), right(103))}}}, take_outputs(job)), "");
}

TEST(NearestJoin, UnreadOthersAreCountedAndUnreadUnpairedEventsAreDeadLetters) {
  JobDriver job(job_of(
      {"l: {type: source, topic: l}", "r: {type: source, topic: r}",
       fmt::format("last: {{type: join, left: l, right: r, key: k, time: t, {}}}", nearest)}));
  for (Millis time = 0; time < 1'000; ++time) {
    push(job, left(time * 10));
    push(job, right(time * 10 + 3));
  }
  push(job, left(-1));
  push(job, left(0, 2));
  job.end();
  EXPECT_THAT(job.take_values("out"), ElementsAre(pair_of(left(0), right(3))));
  EXPECT_EQ(job.figures("last").at("others"), 999'999);
  EXPECT_THAT(job.take_dead_letters(), ElementsAre(has_reason("unrouted"), has_reason("unrouted")));
}

TEST(Join, SetsAsideEventsThatNoPairCouldHold) {
  JobDriver job(
      job_of({"l: {type: source, topic: l, format: raw}", "r: {type: source, topic: r}",
              "last: {type: join, kind: interval, before: 1s, after: 1s, left: l, right: r, "
              "left-key: kafka.key, right-key: k, left-time: kafka.timestamp, right-time: t}"}));
  job.push_record("l", {.value = "\xFF", .key = "a", .timestamp = 5});
  job.push_record("l", {.value = "text", .key = "a", .timestamp = 5});
  for (const auto* value : {R"({"t":6})", R"({"k":"a"})", R"({"k":"a","t":6})"})
    job.push("r", value);
  EXPECT_THAT(job.take_values("out"),
              ElementsAre(R"({"left":"text","right":{"k":"a","t":6},"diff":1})"));
  EXPECT_THAT(job.take_dead_letters(),
              UnorderedElementsAre(has_reason("unwritable"), has_reason("missing-key"),
                                   has_reason("missing-time")));
}

TEST(Join, RefusesFaultyOptions) {
  const std::pair<const char*, const char*> cases[] = {
      {"kind: session, gap: 1s, size: 1m", "size: goes only with kind tumbling or sliding"},
      {"kind: interval, before: 1s, after: 0, limit: 5", "limit: goes only with kind nearest or"},
      {"kind: nearest, wait: 1s", "ttl"},
      {"kind: tumbling, size: 1m, clock: processing", "event clock only"},
      {"kind: neerest, wait: 1s, ttl: 1s", "nearest"}};
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { plan_from_yaml(join_job(mistake.first)); },
                ::testing::ThrowsMessage<ConfigError>(HasSubstr(mistake.second)));
  }
}

TEST(EventTime, AnEventBeyondTheBoundIsLate) {
  JobDriver job(join_job("kind: tumbling, size: 1s"));
  for (const Item& item : {left(500), left(500 - out_of_order), left(499 - out_of_order)})
    push(job, item);
  EXPECT_THAT(job.take_values("late"), ElementsAre(left(499 - out_of_order).json()));
  expect_balanced_ledger(job);
}

TEST(EventTime, ASilentPartitionHoldsTimeBackUntilItIsIdleAndALaggingOneForGood) {
  JobDriver job(join_job("kind: tumbling, size: 1s"), {.topics = {{"r", {.partitions = 2}}}});
  job.hold("r", 1);
  for (const Item& item : {left(100), right(200), left(5'000), right(5'000)}) push(job, item);
  job.advance(day);
  EXPECT_THAT(job.take_all(), IsEmpty());
  job.release("r", 1);
  EXPECT_THAT(job.take_values("out"), ElementsAre(pair_of(left(100), right(200))));
}

TEST(EventTime, AFarFutureEventFiresNoTimerAndMakesNothingLate) {
  JobDriver job(join_job("kind: tumbling, size: 1s"));
  for (const Item& item : {left(1), left(year_2099), right(job.now() * 1'000)}) push(job, item);
  job.advance(60 * second);
  for (Millis time = 2; time < 12; ++time) push(job, right(time));
  EXPECT_THAT(job.take_dead_letters(),
              ElementsAre(has_reason("future-time"), has_reason("future-time")));
  EXPECT_THAT(job.take_all(), IsEmpty());
  job.end();
  EXPECT_THAT(job.take_values("out"), SizeIs(10));
}

const std::string event_dedup =
    job_of({"l: {type: source, topic: l}",
            "last: {type: dedup, input: l, key: k, ttl: 7d, clock: event, time: t}"});

TEST(EventTime, DedupCountsItsTtlInEventTimeWheneverCleanUpRuns) {
  for (const Millis pause : {Millis{0}, 20 * second}) {
    JobDriver job(event_dedup);
    for (const Millis time : {day, 3 * day, 9 * day}) {
      push(job, left(time));
      if (pause > 0) job.advance(pause);
    }
    EXPECT_THAT(job.take_values("out"), ElementsAre(left(day).json(), left(9 * day).json()));
  }
}

TEST(EventTime, AFarFutureEventExpiresNoDedupKey) {
  JobDriver job(event_dedup);
  push(job, left(year_2099, 99));
  for (int key = 0; key < 10; ++key) push(job, left(key, key));
  job.advance(60 * second);
  push(job, left(10, 0));
  EXPECT_THAT(job.take_values("out"), SizeIs(10));
  EXPECT_THAT(job.take_dead_letters(), ElementsAre(has_reason("future-time")));
  EXPECT_EQ(job.figures("last").at("duplicates"), 1);
}

/// Left events are deduplicated by `id`, and then joined by `k`.
void expect_staged_join(const std::string& dedup, const std::string& join,
                        const std::function<Outputs(const Items&)>& oracle) {
  JobDriver job(
      job_of({"l: {type: source, topic: l}", "r: {type: source, topic: r}",
              "once: {type: dedup, input: l, key: id, ttl: 7d" + dedup + "}",
              "last: {type: join, left: once, right: r, key: k, time: t, discard: unpaired, " +
                  join + "}"}));
  Items items;
  for (int id = 0; id < 60; ++id) {
    const Item& item = items.emplace_back(Item{id % 3 == 0, id % 7, id * 400, id});
    push(job, item);
    if (!item.is_right) push(job, item);
    if (id % 20 == 5) job.crash_before_commit(1, 0);
    if (id % 20 == 15) job.crash_before_commit(1, 1);
  }
  // Both clocks pass every timer, with no end of input to help.
  for (const Item& item : {Item{false, 100, day, 100}, Item{true, 101, day, 101}}) push(job, item);
  job.advance(61 * second);
  EXPECT_EQ(difference({{"out", oracle(items).at("out")}}, take_outputs(job)), "");
  EXPECT_EQ(job.figures("last").at("in"), 62);
}

TEST(Stages, DedupThenJoinOnTheProcessingClock) {
  expect_staged_join("", nearest,
                     [](const Items& items) { return nearest_oracle(items, 1, 1, 1000); });
}

TEST(Stages, DedupThenJoinOnTheEventClock) {
  for (const auto* dedup : {"", ", clock: event, time: t"}) {
    expect_staged_join(dedup, "kind: tumbling, size: 5s", [](const Items& items) {
      return sliding_oracle(items, 5 * second, 5 * second, 1000);
    });
  }
}

TEST(Stages, PairsReachALaterEventClockStepInTime) {
  JobDriver job(job_of(
      {"l: {type: source, topic: l}", "r: {type: source, topic: r}",
       "join: {type: join, kind: tumbling, size: 1m, left: l, right: r, key: k, time: t}",
       "last: {type: dedup, input: join, key: left.t, ttl: 1d, clock: event, time: left.t}"}));
  for (int id = 0; id < 40; ++id) {
    for (const Item& item : {left(id * 7 * second, id % 5), right(id * 7 * second, id % 5)})
      push(job, item);
    job.advance(4 * second);
  }
  job.end();
  EXPECT_THAT(job.take_dead_letters(), IsEmpty());
  EXPECT_THAT(job.take_values("out"), SizeIs(40));
}

TEST(Csv, RowsHaveFieldsAndLeaveAsTheyCame) {
  JobDriver job(
      job_of({"l: {type: source, topic: l, format: csv, separator: ';', columns: [id, name, note], "
              "fields: {id: int}}",
              "copy: {type: sink, input: l, topic: copy}",
              "last: {type: map, input: l, keep: true, fields: {next: id + 1, all: event}}"}));
  const std::string row = "7 ; \"a;\"\"b\"\"\nc\";;further\r\n";
  job.push("l", row);
  for (const auto* bad : {"1,a,b", "1;\"a;b", "1;a\"b;c", "1;a;b\n2;a;b", "x;a;b", "1;\xFF;b", ""})
    job.push("l", bad);
  EXPECT_THAT(job.take_values("copy"), ElementsAre(row));
  const std::string members = R"("id":7,"name":"a;\"b\"\nc","note":null)";
  EXPECT_THAT(job.take_values("out"),
              ElementsAre(fmt::format(R"({{{0},"next":8,"all":{{{0}}}}})", members)));
  EXPECT_THAT(
      job.take_dead_letters(),
      ElementsAre(has_reason("missing-column"), has_reason("invalid-csv"),
                  has_reason("invalid-csv"), has_reason("invalid-csv"), has_reason("invalid-field"),
                  has_reason("invalid-utf8"), has_reason("empty-value")));
}

TEST(Csv, ItsOptionsAreCheckedAndCountInThePlansHash) {
  const auto hash = [](const std::string& options) {
    return plan_from_yaml(job_of({"last: {type: source, topic: l, " + options + "}"})).jobs[0].hash;
  };
  const std::set hashes{hash("format: json"), hash("format: csv, columns: [a, b]"),
                        hash("format: csv, columns: [b, a]"),
                        hash("format: csv, columns: [a, b], separator: tab")};
  EXPECT_THAT(hashes, SizeIs(4));
  const std::pair<const char*, const char*> cases[] = {
      {"format: csv", "columns"},
      {"columns: [a]", "goes only with"},
      {"format: csv, columns: [a, a]", "listed twice"},
      {"format: csv, columns: [a], separator: ab", "one punctuation mark"},
      {"format: csv, columns: [time], fields: {tiem: int}", "not one of the columns"}};
  for (const auto& mistake : cases)
    EXPECT_THAT([&] { hash(mistake.first); },
                ::testing::ThrowsMessage<ConfigError>(HasSubstr(mistake.second)));
}

}  // namespace
}  // namespace weir::testing
