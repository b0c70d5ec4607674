#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <boost/algorithm/string/replace.hpp>

#include "actors/testing/job_driver.hpp"
#include "config/load.hpp"
#include "tests/joins/shop.hpp"
#include "tests/support/json.hpp"
#include "tests/support/seed.hpp"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

std::string job_of(const std::string& steps, int shards) {
  return fmt::format("jobs:\n job:\n  shards: {}\n  steps:{}", shards,
                     boost::replace_all_copy(steps, "\n", "\n  "));
}

/// The step `x`, between the source `in` and the topic `out`.
std::string job_round(const std::string& options, const std::string& more = "") {
  return job_of(fmt::format("\n  in: {{type: source, topic: in, tombstones: forward}}"
                            "\n  x: {{{}}}\n  out: {{type: sink, input: x, topic: out}}\n  {}",
                            options, more),
                1);
}

Strings run(JobDriver& job, const Strings& input) {
  for (const std::string& value : input) job.push("in", value);
  job.end();
  return job.take_values("out");
}

Strings reasons_of(JobDriver& job) {
  Strings all;
  for (const DeadLetter& letter : job.take_dead_letters()) all.push_back(letter.reason);
  return all;
}

class ShopInMemory : public ::testing::TestWithParam<int> {};

TEST_P(ShopInMemory, MatchesTheOracleAcrossCrashesAndALaggingTable) {
  const int shards = GetParam();
  std::mt19937_64 random(test_seed());
  const Shop shop(random(), 6, 60);
  JobDriver job(job_of(boost::replace_all_copy(std::string(shop_steps), "JOB-", ""), shards),
                {.topics = {{"in", {.partitions = 3}}, {"rows", {.partitions = 2}}},
                 .batch_size = shards > 1 ? 7 : SIZE_MAX});
  const auto maybe_crash = [&] {
    const uint64_t dice = random() % 90;
    if (dice < 3) job.settle();
    if (dice == 3) job.crash();
    if (dice == 4) job.crash_before_commit(static_cast<ShardId>(random() % shards));
  };
  for (bool lags = true; const Shop::Round& round : shop.rounds) {
    if (lags) job.hold("rows", 1);
    job.advance(1'000);
    for (const Shop::Row& row : round.rows) {
      job.push_record("rows", {.value = row.value, .key = row.key, .partition = row.partition});
      maybe_crash();
    }
    for (const std::string& envelope : round.envelopes) {
      job.push("in", envelope, static_cast<int32_t>(random() % 3));
      maybe_crash();
    }
    EXPECT_EQ(job.figures("join").at("held") > 0, lags);
    job.release("rows", 1);
    job.settle();
    lags = !lags;
  }
  EXPECT_GT(job.figures("session").at("out"), 0) << "the watermark closed no window";
  job.end();

  std::map<std::string, Strings> changes;
  for (const TopicRecord& record : job.take("changes"))
    changes[record.key.value()].push_back(record.value.value_or("null"));
  EXPECT_EQ(changes, shop.changes);
  Outputs actual;
  for (const auto& [topic, records] : job.take_all()) {
    for (const TopicRecord& record : records) actual[topic].push_back(record.value.value());
  }
  EXPECT_EQ(difference(shop.expected, actual), "");
  const Figures join = job.figures("join");
  EXPECT_EQ(join.at("in"), join.at("paired") + join.at("unpaired") + join.at("rows"));
  EXPECT_EQ(join.at("held"), 0);
  EXPECT_EQ(job.figures("sliding").at("counted"), job.figures("sales").at("out"));
}

INSTANTIATE_TEST_SUITE_P(Shards, ShopInMemory, ::testing::Values(1, 3),
                         ::testing::PrintToStringParamName());

TEST(Explode, KeepsTheOrderThroughASplitAndAUnion) {
  JobDriver job(job_round("type: map, input: [s.odd, s.other], fields: [meta.of, n]", R"(
  orders: {type: explode, input: in, each: orders, meta: {of: name}}
  s: {type: split, input: orders, routes: {odd: n % 2 == 1}})"));
  EXPECT_THAT(run(job, {R"({"name":"a","orders":[{"n":2},{"n":1},{"n":4}]})",
                        R"({"name":"b","orders":[{"n":3}]})"}),
              ElementsAre(R"({"of":"a","n":2})", R"({"of":"a","n":1})", R"({"of":"a","n":4})",
                          R"({"of":"b","n":3})"));
}

TEST(Explode, ADeadLetterHoldsTheEnvelopeCutDownToItsElement) {
  JobDriver job(job_round("type: map, input: inner, fields: {n: 1 / n}", R"(
  outer: {type: explode, input: in, each: a}
  inner: {type: explode, input: outer, each: b})"));
  EXPECT_THAT(run(job, {R"({"a":[{"b":[{"n":1}]},{"b":[{"n":1},{"n":0}],"c":2}],"d":3})"}),
              SizeIs(2));
  const auto letters = job.take_dead_letters();
  ASSERT_THAT(letters, SizeIs(1));
  EXPECT_EQ(Json(letters[0].json).string("/value"), R"({"a":[{"b":[{"n":0}],"c":2}],"d":3})");
}

TEST(Explode, SetsAsideWhatItCannotTakeApart) {
  JobDriver job(job_round("type: explode, input: in, each: a",
                          "empty: {type: sink, input: x.empty, topic: empty}"));
  std::string swollen = fmt::format(R"({{"pad":"{}","a":[)", std::string(100'000, 'x'));
  for (int element = 0; element < 2'000; ++element) swollen += "{},";
  EXPECT_THAT(run(job, {R"({"a":[]})", "{}", R"({"a":{"b":1}})", R"({"a":[1,{ "b": 1.50 },null]})",
                        swollen + "{}]}"}),
              ElementsAre(R"({ "b": 1.50 })"));
  EXPECT_THAT(job.take_values("empty"), ElementsAre(R"({"a":[]})", "{}"));
  EXPECT_THAT(reasons_of(job), ElementsAre("expression-failed", "not-an-object", "too-large"));
}

constexpr const char* compare_step =
    "type: dedup, input: in, key: kafka.key, compare: [v, w], ttl: 10s";

void push_rows(JobDriver& job, const std::vector<Bytes>& values) {
  for (const Bytes& value : values) job.push_record("in", {.value = value, .key = "k"});
}

TEST(Compare, DropsWhatDidNotChangeAndPassesTombstonesInOrder) {
  const std::string a = R"({"v":"A"})";
  const std::string b = R"({"v":"B"})";
  for (const size_t batch_size : {1, 2, 6}) {
    JobDriver job(job_round(compare_step), {.batch_size = batch_size});
    push_rows(job, {a, a, b, a, std::nullopt, a});
    EXPECT_THAT(job.take_values("out"), ElementsAre(a, b, a, "null", a));
  }
}

TEST(Compare, ValuesCompareAsKeysDoUntilTheTtl) {
  JobDriver job(job_round(compare_step));
  push_rows(job, {R"({"v":{"a":1,"b":2}})", R"({"v":{"b":2.0,"a":1},"w":null,"other":1})"});
  EXPECT_THAT(job.take_values("out"), SizeIs(1));
  job.advance(9'999);
  push_rows(job, {R"({"v":{"a":1,"b":2}})"});
  EXPECT_THAT(job.take_values("out"), IsEmpty());
  job.advance(1);
  push_rows(job, {R"({"v":{"a":1,"b":2}})", R"({"v":{"a":"1","b":2}})"});
  EXPECT_THAT(job.take_values("out"), SizeIs(2));
}

TEST(Compare, AChangeThatEndsAsADeadLetterDoesNotCount) {
  JobDriver job(job_round("type: map, input: once, fields: {v: v / by}",
                          fmt::format("once: {{{}}}", compare_step)));
  push_rows(job, {R"({"v":1,"by":1})", R"({"v":2,"by":0})", R"({"v":1,"by":1})",
                  R"({"v":2,"by":0})", R"({"v":2,"by":1})"});
  EXPECT_THAT(job.take_values("out"), ElementsAre(R"({"v":1})", R"({"v":2})"));
  EXPECT_THAT(job.take_dead_letters(), SizeIs(2));
}

TEST(Compare, ATombstoneWithNoKeyIsADeadLetter) {
  JobDriver job(job_round("type: dedup, input: in, key: id, compare: v, ttl: 1d"));
  push_rows(job, {std::nullopt});
  EXPECT_THAT(job.take_values("out"), IsEmpty());
  EXPECT_THAT(reasons_of(job), ElementsAre("missing-key"));
}

constexpr const char* table_step = "type: join, kind: table, left: in, right: rows, key: k";
constexpr const char* rows_source = "rows: {type: source, topic: rows}";

TEST(TableJoin, ALeftEventWaitsForTheTableAndKeepsItsRecord) {
  JobDriver job(job_round(table_step, rows_source));
  job.hold("rows");
  job.push("rows", R"({"k":1,"v":2})");
  job.push_record("in", {R"({"k":1.0})", "own", {{"h", "1"}}, job.now() - 5});
  EXPECT_THAT(job.take("out"), IsEmpty());
  job.crash();
  job.release("rows");
  const auto joined = job.take("out");
  ASSERT_THAT(joined, SizeIs(1));
  EXPECT_EQ(joined[0].value, R"({"left":{"k":1.0},"right":{"k":1,"v":2}})");
  EXPECT_EQ(joined[0].key, "own");
  EXPECT_EQ(joined[0].headers, (Headers{{"h", "1"}}));
  EXPECT_EQ(joined[0].timestamp, job.now() - 5);
}

TEST(TableJoin, LargeRowsAreJoinedAPieceAtATimeAndInOrder) {
  JobDriver job(job_round(table_step, rows_source));
  const std::string row = fmt::format(R"({{"k":1,"v":"{}"}})", std::string(500'000, 'x'));
  job.push("rows", row);
  Strings input;
  Strings expected;
  for (int id = 0; id < 30; ++id) {
    input.push_back(fmt::format(R"({{"k":1,"id":{}}})", id));
    expected.push_back(fmt::format(R"({{"left":{},"right":{}}})", input.back(), row));
  }
  EXPECT_TRUE(run(job, input) == expected);
}

TEST(TableJoin, EventsThatWaitedAreNotLateInALaterStage) {
  JobDriver job(
      job_round(
          "type: aggregate, input: j, key: left.k, time: left.t, size: 1d, fields: {n: count()}",
          fmt::format("{}\n  j: {{{}}}", rows_source, table_step)),
      {.topics = {{"in", {.partitions = 2}}}});
  job.hold("rows");
  job.push("rows", fmt::format(R"({{"k":1,"v":"{}"}})", std::string(500'000, 'x')));
  // One partition's backlog comes whole before the other's, and both then look idle.
  for (int id = 0; id < 40; ++id)
    job.push("in", fmt::format(R"({{"k":1,"t":{}}})", id % 20 * 10'000), id / 20);
  job.advance(60'000);
  job.release("rows");
  EXPECT_THAT(run(job, {}), ElementsAre(R"({"n":40})"));
}

std::string aggregate(const std::string& fields) {
  return "type: aggregate, input: in, key: [k, tag.lowerAscii()], time: t, size: 1s, fields: " +
         fields;
}

std::string totals_of(const std::string& formula, const Strings& values) {
  JobDriver job(job_round(aggregate(fmt::format("{{v: '{}'}}", formula))));
  for (const std::string& value : values)
    job.push("in", fmt::format(R"({{"k":7,"tag":"A","t":-1,"x":{}}})", value));
  std::string all;
  for (const std::string& json : run(job, {})) all += json.substr(5, json.size() - 6);
  for (const std::string& reason : reasons_of(job)) all += " " + reason;
  return all;
}

TEST(Aggregate, SumsAreExactAndSkipNulls) {
  EXPECT_EQ(totals_of("sum(x)", {"0.1", "0.2", "null"}), "0.3");
  EXPECT_EQ(totals_of("sum(x)", {"1e20", "-1.5", "-1e20"}), "-1.5");
  EXPECT_EQ(totals_of("sum(x)", {"9223372036854775807", "9223372036854775807", "1"}),
            "18446744073709551615");
  EXPECT_EQ(totals_of("sum(x)", {"1e300", "1e-300"}), "0.1e301");
  EXPECT_EQ(totals_of("[sum(x), sum(x) / count()]", {"1.5", "1.5"}), "[3.0,1.5]");
  EXPECT_EQ(totals_of("[avg(x), count(x), count(x > 1), count()]", {"1", "2", "null"}),
            "[1.5,2,1,3]");
  EXPECT_EQ(totals_of("[sum(x), avg(x), min(x)]", {"null"}), "[0,null,null]");
}

TEST(Aggregate, FieldsCombineTheKeyTheWindowAndTotals) {
  EXPECT_EQ(totals_of("[k + 1, lowerAscii(tag), window.start, window.end]", {"1"}),
            R"([8,"a",-1000,0])");
  EXPECT_EQ(totals_of("[min(x), max(x), min(count(), 2)]", {"10", R"("b")", "9.50", R"("a")"}),
            R"([9.50,"b",2])");
}

TEST(Aggregate, ABadEventCountsNowhereAndABadWindowIsADeadLetter) {
  EXPECT_EQ(totals_of("[count(), sum(x)]", {"1", R"("2")", "3"}), "[2,4] expression-failed");
  JobDriver job(job_round(aggregate("{v: count() / sum(x)}")));
  EXPECT_THAT(run(job, {R"({"k":1,"tag":"","t":0,"x":0})", R"({"k":1,"tag":"","t":1000,"x":1})"}),
              ElementsAre(R"({"v":1})"));
  const auto letters = job.take_dead_letters();
  ASSERT_THAT(letters, SizeIs(1));
  EXPECT_THAT(letters[0].message,
              HasSubstr("division by zero, in the window from 0; count() is 1"));
}

TEST(Aggregate, AWindowLeavesOnceAndALaterEventOfItIsLate) {
  JobDriver job(
      job_round(aggregate("{n: count()}"), "late: {type: sink, input: x.late, topic: late}"));
  const auto at = [](int time) { return fmt::format(R"({{"k":1,"tag":"","t":{}}})", time); };
  for (const int time : {0, 999, 1'999}) job.push("in", at(time));
  EXPECT_THAT(job.take_values("out"), IsEmpty());
  job.push("in", at(2'000));
  EXPECT_THAT(job.take_values("out"), ElementsAre(R"({"n":2})"));
  job.crash();
  EXPECT_THAT(run(job, {at(999)}), ElementsAre(R"({"n":1})", R"({"n":1})"));
  EXPECT_THAT(job.take_values("late"), ElementsAre(at(999)));
}

TEST(MapDrop, RemovesFieldsAtAnyDepth) {
  JobDriver job(job_round("type: map, input: in, drop: 'a, user.e-mail, list[0], list[1].b'"));
  EXPECT_THAT(run(job, {R"({"a":1,"\u0061":2})", R"({"user":{"e-mail":1,"n":1.10},"b":{"a":1}})",
                        R"({"list":[1,{"b":1},{"b":2}],"user":"ann"})"}),
              ElementsAre("{}", R"({"user":{"n":1.10},"b":{"a":1}})",
                          R"({"list":[{},{"b":2}],"user":"ann"})"));
}

TEST(StepMistakes, AreRefusedWithTheirCause) {
  const std::string timed = "type: aggregate, input: in, key: k, time: t, ";
  const std::pair<std::string, const char*> mistakes[] = {
      {"type: explode, input: in", "each"},
      {"type: map, input: in, drop: a, keep: false", "cannot go with \"keep: false\""},
      {"type: dedup, input: in, key: k, ttl: 1d, compare: v, clock: event, time: t", "of arrival"},
      {"type: join, kind: table, left: in, right: in, key: k, time: t", "a table has no time"},
      {"type: join, kind: table, left: in, right: in, key: k, ttl: 1d", "only with kind nearest"},
      {timed + "fields: {n: count()}", "\"size\" or \"gap\""},
      {timed + "size: 1s, gap: 1s, fields: {n: count()}", "makes sessions"},
      {timed + "size: 1s, slide: 2s, fields: {n: count()}", "lie in no window"},
      {timed + "size: 1d, slide: 1ms, fields: {n: count()}", "more than 10000 windows"},
      {timed + "size: 1s, fields: {n: price}", "price may differ between a key's events"},
      {timed + "size: 1s, fields: {n: sum()}", "sum() needs a value"},
      {timed + "size: 1s, fields: {n: max(count())}", "unknown function"}};
  for (const auto& [options, cause] : mistakes) {
    const std::string yaml = job_round(options);
    EXPECT_THAT([&] { plan_from_yaml(yaml); },
                ::testing::ThrowsMessage<ConfigError>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace weir::testing
