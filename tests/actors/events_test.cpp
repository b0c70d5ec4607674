#include <random>

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "actors/testing/job_driver.hpp"
#include "actors/testing/json_text.hpp"
#include "tests/support/seed.hpp"

namespace weir::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::ThrowsMessage;
using ::testing::UnorderedElementsAre;
using ::testing::UnorderedElementsAreArray;
using Texts = std::vector<std::string>;

constexpr Millis day = 86'400'000;

std::string job_of(const Texts& steps) {
  return fmt::format("jobs:\n job:\n  shards: 4\n  steps:\n   {}\n", fmt::join(steps, "\n   "));
}

/// From topic "in" through one step to topic "out".
std::string job_round(std::string_view step, std::string_view source = "format: json") {
  return job_of({fmt::format("in: {{type: source, topic: in, {}}}", source),
                 fmt::format("step: {{input: in, {}}}", step),
                 "out: {type: sink, input: step, topic: out}"});
}

std::string job_with_sink(std::string_view options) {
  return job_of({"in: {type: source, topic: in, tombstones: forward}",
                 fmt::format("out: {{type: sink, input: in, {}}}", options)});
}

void push_all(JobDriver& job, const Texts& values) {
  for (const std::string& value : values) job.push("in", value);
}

Texts take_reasons(JobDriver& job) {
  Texts reasons;
  for (const DeadLetter& letter : job.take_dead_letters()) reasons.push_back(letter.reason);
  return reasons;
}

/// What one event becomes: its output, the reason of its dead letter, or "dropped".
std::string outcome(JobDriver& job, const std::string& value) {
  job.push("in", value);
  Texts found = job.take_values("out");
  std::ranges::move(take_reasons(job), std::back_inserter(found));
  return found.empty() ? "dropped" : fmt::to_string(fmt::join(found, " and "));
}

bool passes(JobDriver& job, const std::string& value) {
  const std::string result = outcome(job, value);
  EXPECT_THAT(result, ::testing::AnyOf(value, "dropped"));
  return result == value;
}

void expect_balanced(JobDriver& job) {
  for (const StepTotals& step : job.ledger()) {
    int64_t left = 0;
    for (const auto& [port, count] : step.ports) left += count;
    EXPECT_EQ(step.in, left) << step.step;
  }
}

// --- Routing ---

TEST(Filter, PassesKnownPlatformsAndRejectsAllElse) {
  JobDriver job(job_round(R"(type: filter, where: 'platform in ["WEB", "APP"]')"));
  push_all(job, {R"({"platform":"WEB"})", R"({"platform":"unknown"})", R"({"platform":""})",
                 R"({"platform":null})", R"({ "platform": "APP" })"});
  EXPECT_THAT(job.take_values("out"),
              ElementsAre(R"({"platform":"WEB"})", R"({ "platform": "APP" })"));
  EXPECT_EQ(job.figures("step"),
            (Figures{{"in", 5}, {"out", 2}, {"rejected", 3}, {"dead-letter", 0}}));
}

const Texts split_steps = {
    "in: {type: source, topic: in}",
    R"(split: {type: split, input: in, routes: {web: p == "web", mobile: p == "mobile"}})"};

Texts plus(Texts steps, const Texts& more) {
  steps.insert(steps.end(), more.begin(), more.end());
  return steps;
}

TEST(Splitter, SendsEachEventToItsRouteOrTheDefault) {
  JobDriver job(job_of(plus(split_steps, {"a: {type: sink, input: split.web, topic: web}",
                                          "b: {type: sink, input: split.mobile, topic: mobile}",
                                          "c: {type: sink, input: split.other, topic: rest}"})));
  push_all(job, {R"({"p":"web"})", R"({"p":"mobile"})", R"({"p":"test"})", R"({"p":"web"})"});
  EXPECT_THAT(job.take_values("web"), ElementsAre(R"({"p":"web"})", R"({"p":"web"})"));
  EXPECT_THAT(job.take_values("mobile"), ElementsAre(R"({"p":"mobile"})"));
  EXPECT_THAT(job.take_values("rest"), ElementsAre(R"({"p":"test"})"));
}

TEST(Union, KeepsTheOrderOfItsInputAndAnUnreadPortMakesDeadLetters) {
  JobDriver job(job_of(plus(split_steps,
                            {"out: {type: sink, input: [split.mobile, split.web], topic: out}"})),
                {.batch_size = 7});
  Texts events;
  for (int n = 0; n < 100; ++n)
    events.push_back(fmt::format(R"({{"p":"{}","n":{}}})", n % 3 == 0 ? "web" : "mobile", n));
  push_all(job, plus(events, {R"({"p":"test"})"}));
  EXPECT_EQ(job.take_values("out"), events);
  EXPECT_THAT(take_reasons(job), ElementsAre("unrouted"));
  expect_balanced(job);
}

TEST(FanOut, OneRecordReachesSeveralShardsOnceThoughOnlySomeCommit) {
  JobDriver job(
      job_of({"in: {type: source, topic: in}", "by-a: {type: dedup, input: in, key: a, ttl: 1h}",
              "by-b: {type: dedup, input: in, key: b, ttl: 1h}",
              "out: {type: sink, input: [in, by-a, by-b], topic: out}"}));
  std::map<std::string, std::vector<int32_t>> writers;
  for (int n = 0; n < 20; ++n) job.push("in", fmt::format(R"({{"a":{0},"b":"{0}"}})", n));
  job.crash_before_commit(2);
  for (const TopicRecord& record : job.take("out"))
    writers[*record.value].push_back(record.partition);
  EXPECT_THAT(writers, AllOf(SizeIs(20), Each(::testing::Pair(::testing::_, SizeIs(3)))));
  EXPECT_TRUE(std::ranges::any_of(
      writers, [](const auto& entry) { return entry.second.front() != entry.second.back(); }));
  EXPECT_EQ(job.figures("in")["in"], 20);
  EXPECT_EQ(job.figures("out")["in"], 60);
  expect_balanced(job);
}

// --- Sources ---

TEST(Source, RefusesWhatIsNoJsonObject) {
  JobDriver job(job_with_sink("topic: out"));
  EXPECT_EQ(outcome(job, ""), "empty-value");
  EXPECT_EQ(outcome(job, "{"), "invalid-json");
  EXPECT_EQ(outcome(job, "[1]"), "not-an-object");
  EXPECT_EQ(outcome(job, "{\"a\":\"\xFF\"}"), "invalid-utf8");
  EXPECT_TRUE(passes(job, "\xEF\xBB\xBF{ }"));
}

TEST(Source, RawPayloadsAreDeduplicatedUnparsed) {
  JobDriver job(job_round("type: dedup, key: kafka.value, ttl: 1h", "format: raw"));
  const std::string bytes("\xFF\0{", 3);
  EXPECT_TRUE(passes(job, bytes));
  EXPECT_FALSE(passes(job, bytes));
}

TEST(Source, ATombstoneIsADeadLetterUnlessForwardedAndAMapLeavesItOne) {
  JobDriver strict(job_round("type: map, fields: [a]"));
  strict.push_record("in", {});
  EXPECT_THAT(take_reasons(strict), ElementsAre("tombstone"));

  JobDriver job(job_round("type: map, fields: [a]", "tombstones: forward"));
  job.push_record("in", {.key = "k"});
  const auto records = job.take("out");
  ASSERT_THAT(records, SizeIs(1));
  EXPECT_EQ(records[0].value, std::nullopt);
  EXPECT_EQ(records[0].key, "k");
}

/// Each pair is a field's JSON and what a map then writes, where "" is an invalid field.
void expect_typed(std::string_view declaration,
                  const std::vector<std::pair<std::string, std::string>>& cases) {
  JobDriver job(job_round("type: map, fields: [v]", fmt::format("fields: {{v: {}}}", declaration)));
  for (const auto& [given, written] : cases) {
    EXPECT_EQ(outcome(job, R"({"v":)" + given + "}"),
              written.empty() ? "invalid-field" : R"({"v":)" + written + "}")
        << given << " as " << declaration;
  }
}

TEST(DeclaredType, Int) {
  expect_typed("int", {{"123", "123"},
                       {R"("123")", "123"},
                       {"123.0", "123"},
                       {"1.23e2", "123"},
                       {"-0", "0"},
                       {"9223372036854775807", "9223372036854775807"},
                       {"-9223372036854775808", "-9223372036854775808"},
                       {"null", "null"},
                       {R"("")", "null"},
                       {"123.9", ""},
                       {"9223372036854775808", ""},
                       {R"("12x")", ""},
                       {"true", ""},
                       {"[1]", ""}});
}

TEST(DeclaredType, Float) {
  expect_typed("float", {{"1.50", "1.50"},
                         {"2", "2.0"},
                         {R"(" +2.5 ")", "2.5"},
                         {R"("NaN")", ""},
                         {R"("1e999")", ""},
                         {R"("1,5")", ""},
                         {"false", ""}});
}

TEST(DeclaredType, Bool) {
  expect_typed("bool", {{"true", "true"},
                        {R"(" FALSE")", "false"},
                        {"0", "false"},
                        {"2", "true"},
                        {"0.5", ""},
                        {R"("yes")", ""}});
}

TEST(DeclaredType, String) {
  expect_typed("string", {{R"("a\u0062")", R"("ab")"},
                          {R"("")", R"("")"},
                          {"1.50", R"("1.50")"},
                          {"true", R"("true")"},
                          {"{}", ""}});
}

TEST(DeclaredType, Uuid) {
  const std::string lower = R"("3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b")";
  std::vector<std::pair<std::string, std::string>> cases = {
      {lower, lower},
      {R"("3F2B8C1E-5d4a-4E6F-9A7B-0C1D2E3F4A5B")", lower},
      {R"("3f2b8c1e5d4a4e6f9a7b0c1d2e3f4a5b")", ""},
      {"7", ""}};
  for (size_t at = 1; at + 1 < lower.size(); ++at)
    cases.emplace_back(std::string(lower).replace(at, 1, 1, "gG/:@`"[at % 6]), "");
  expect_typed("uuid", cases);
}

TEST(DeclaredType, Enum) {
  expect_typed("{type: enum, values: [WEB, APP]}",
               {{R"("WEB")", R"("WEB")"}, {R"(" app ")", R"("APP")"}, {R"(" Tv")", R"(" Tv")"}});
}

TEST(DeclaredType, Time) {
  expect_typed("time", {{"1704067200123", "1704067200123"},
                        {R"("1704067200123")", "1704067200123"},
                        {R"("2024-01-01T00:00:00.123Z")", "1704067200123"},
                        {R"("2024-01-01T00:00:00.123999Z")", "1704067200123"},
                        {R"("2024-01-01T02:00:00+02:00")", "1704067200000"},
                        {R"("2024-01-01 00:00:01")", "1704067201000"},
                        {R"("2024-02-29")", "1709164800000"},
                        {R"("2023-02-29")", ""},
                        {R"("01/02/2024")", ""},
                        {R"("02-01-03")", ""},
                        {"true", ""}});
  expect_typed("{type: time, unit: s}", {{"1704067200", "1704067200000"},
                                         {"1704067200.123", "1704067200123"},
                                         {R"("2024-01-01")", "1704067200000"},
                                         {"1e30", ""}});
  expect_typed("{type: time, unit: us}", {{"1704067200123456", "1704067200123"}});
  expect_typed("{type: time, unit: ns}", {{"1704067200123456789", "1704067200123"}});
}

TEST(DeclaredType, ARequiredFieldMustHaveAValueAndAnUnmappedEventKeepsItsBytes) {
  JobDriver job(
      job_round("type: filter, where: v == 1", "fields: {v: {type: int, required: true}}"));
  EXPECT_EQ(outcome(job, "{}"), "missing-field");
  EXPECT_EQ(outcome(job, R"({"v":null})"), "missing-field");
  EXPECT_TRUE(passes(job, R"({"v" : 2, "\u0076": "1.0"})"));
}

// --- Dedup ---

TEST(Dedup, ARepeatPassesFromTheTtlOn) {
  for (const Millis later : {7 * day - 1, 7 * day, 7 * day + 1}) {
    JobDriver job(job_round("type: dedup, key: k, ttl: 7d"));
    EXPECT_TRUE(passes(job, R"({"k":1})"));
    job.advance(later);
    EXPECT_EQ(passes(job, R"({"k":1})"), later >= 7 * day) << later;
  }
}

TEST(Dedup, ARepeatRenewsItsKeyOnlyIfAskedTo) {
  for (const bool renew : {false, true}) {
    JobDriver job(job_round(fmt::format("type: dedup, key: k, ttl: 10s, renew: {}", renew)));
    std::vector<bool> passed;
    for (int round = 0; round < 4; ++round, job.advance(6'000))
      passed.push_back(passes(job, R"({"k":1})"));
    EXPECT_THAT(passed, ElementsAre(true, false, !renew, false));
  }
}

TEST(Dedup, ThreeEqualAppClicksGiveOneOutputAndThreeWebClicksThree) {
  JobDriver job(
      job_of({"in: {type: source, topic: in}",
              R"(by: {type: split, input: in, routes: {app: p == "APP", web: p == "WEB"}})",
              "once: {type: dedup, input: by.app, key: [user, time], ttl: 7d}",
              "out: {type: sink, input: [once, by.web], topic: out}"}),
      {.topics = {{"in", {.partitions = 3}}}});
  const std::string app = R"({"p":"APP","user":"u","time":1})";
  const std::string web = R"({"p":"WEB","user":"u","time":1})";
  for (int32_t partition = 0; partition < 3; ++partition) {
    job.push("in", app, partition);
    job.push("in", web, partition);
  }
  EXPECT_THAT(job.take_values("out"), UnorderedElementsAre(app, web, web, web));
}

TEST(Dedup, KeysCompareByTypeAndValuePartByPart) {
  JobDriver job(job_round("type: dedup, key: [a, b], ttl: never"));
  EXPECT_TRUE(passes(job, R"({"a":1,"b":0})"));
  EXPECT_FALSE(passes(job, R"({"a":1.0,"b":-0e5})"));
  EXPECT_TRUE(passes(job, R"({"a":"1","b":0})"));
  EXPECT_TRUE(passes(job, R"({"a":true,"b":0})"));
  EXPECT_TRUE(passes(job, R"({"a":"ab","b":"c"})"));
  EXPECT_TRUE(passes(job, R"({"a":"a","b":"bc"})"));
  EXPECT_FALSE(passes(job, R"({"b":"b\u0063","a":"a"})"));
  EXPECT_TRUE(passes(job, R"({"a":9007199254740992,"b":0})"));
  EXPECT_TRUE(passes(job, R"({"a":9007199254740993,"b":0})"));
}

TEST(Dedup, AKeyWithANullPartOrOnlyEmptyStringsIsMissing) {
  JobDriver strict(job_round("type: dedup, key: [a, b], ttl: 1h"));
  JobDriver lenient(job_round("type: dedup, key: [a, b], ttl: 1h, missing-key: pass"));
  for (const char* event : {R"({"a":1})", R"({"a":1,"b":null})", R"({"a":"","b":""})"}) {
    EXPECT_EQ(outcome(strict, event), "missing-key");
    EXPECT_TRUE(passes(lenient, event));
    EXPECT_TRUE(passes(lenient, event));
  }
  EXPECT_TRUE(passes(strict, R"({"a":"","b":"x"})"));
  EXPECT_FALSE(passes(strict, R"({"a":"","b":"x"})"));
}

/// Events whose `to` is not "out" become dead letters after the dedup.
const Texts fallible_steps = {"in: {type: source, topic: in, tombstones: forward}",
                              "once: {type: dedup, input: in, key: kafka.key, ttl: 1h}",
                              "out: {type: sink, input: once, allow: [out],",
                              R"(  topic-from: 'kafka.tombstone ? "out" : to'})"};

void push_keyed(JobDriver& job, const std::vector<Bytes>& values) {
  for (const Bytes& value : values) job.push_record("in", {value, "key"});
}

const std::string bad = R"({"to":"nowhere"})";
const std::string first = R"({"to":"out","n":1})";
const std::string second = R"({"to":"out","n":2})";

TEST(Dedup, AKeyIsNotRecordedWhileItsEventsDieWhateverTheBatches) {
  for (const size_t batch_size : {1, 2, 3, 100}) {
    JobDriver job(job_of(fallible_steps), {.batch_size = batch_size});
    push_keyed(job, {bad, bad, first, bad, second, {}, bad, second, first});
    EXPECT_THAT(job.take_values("out"), ElementsAre(first, "null", second)) << batch_size;
    EXPECT_THAT(take_reasons(job), AllOf(SizeIs(3), Each("topic-not-allowed")));
    EXPECT_EQ(job.figures("once")["duplicates"], 3);
    expect_balanced(job);
  }
}

TEST(Dedup, AKeyIsRecordedIfItsEventSurvivesOnOneBranch) {
  JobDriver job(job_of(plus(fallible_steps, {"copy: {type: sink, input: once, topic: copy}"})));
  push_keyed(job, {bad, first});
  EXPECT_THAT(job.take_values("copy"), ElementsAre(bad));
  EXPECT_THAT(job.take_values("out"), IsEmpty());
}

TEST(Dedup, EachEventOfAHotKeyThatKeepsDyingVisitsEachStepOnce) {
  constexpr int count = 3'000;
  JobDriver job(job_of(fallible_steps));
  push_keyed(job, std::vector<Bytes>(count, bad));
  push_keyed(job, std::vector<Bytes>(count, first));
  EXPECT_THAT(job.take_values("out"), ElementsAre(first));
  EXPECT_EQ(job.figures("once")["in"], 2 * count);
  EXPECT_EQ(job.figures("out"), (Figures{{"in", count + 1}, {"out", 1}, {"dead-letter", count}}));
}

// --- Map ---

TEST(Map, WritesCompactJsonInTheOrderGivenAndCopiesNumbersAsText) {
  JobDriver job(job_round("type: map, fields: {z: big, y: data.inner, x: 'items[1]', w: absent}"));
  EXPECT_EQ(outcome(job, R"({"items": [0, 1.50], "data": {"inner": {"a": [1e2, " \n"]}},
                             "big": 123456789012345678901234567890})"),
            R"({"z":123456789012345678901234567890,"y":{"a":[1e2," \n"]},"x":1.50,"w":null})");
}

TEST(Map, KeepRetainsOtherFieldsInPlaceAndInTheirDeclaredTypes) {
  JobDriver job(job_round("type: map, keep: true, fields: {b: b + 1, d: a}", "fields: {c: int}"));
  EXPECT_EQ(outcome(job, R"({"a": 1.0, "b": 1, "c": "7"})"), R"({"a":1.0,"b":2,"c":7,"d":1.0})");
}

TEST(Map, RealsAreValidJsonOrTheEventIsADeadLetter) {
  JobDriver job(job_round("type: map, fields: {v: a * b}"));
  for (const auto& [a, b, product] : {std::tuple{"0.5", "0.25", "0.125"},
                                      {"1e150", "2.0", "2e150"},
                                      {"1e-7", "1.0", "1e-7"},
                                      {"2.5", "2", "5"}}) {
    EXPECT_EQ(canonical_json(outcome(job, fmt::format(R"({{"a":{},"b":{}}})", a, b))),
              canonical_json(fmt::format(R"({{"v":{}}})", product)));
  }
  EXPECT_EQ(outcome(job, R"({"a":1e300,"b":1e300})"), "expression-failed");
  EXPECT_EQ(outcome(job, R"({"a":"x","b":1})"), "expression-failed");
}

TEST(Map, MetaOutlivesThePayloadAndLeavesItAsItIs) {
  JobDriver job(
      job_of({"in: {type: source, topic: in}", "note: {type: map, input: in, meta: {who: user}}",
              "slim: {type: map, input: note, fields: [n]}",
              "back: {type: map, input: slim, fields: {who: meta.who, gone: user, n: n}}",
              "out: {type: sink, input: [note, back], topic: out}"}));
  const std::string event = R"({"user": "ann", "n": 1})";
  job.push("in", event);
  EXPECT_THAT(job.take_values("out"),
              UnorderedElementsAre(event, R"({"who":"ann","gone":null,"n":1})"));
}

// --- Sinks and dead letters ---

TopicRecord written(JobDriver& job, TopicRecord record) {
  job.push_record("in", std::move(record));
  return job.take("out").at(0);
}

TEST(Sink, CarriesKeyHeadersAndTimestamp) {
  JobDriver job(job_with_sink("topic: out"));
  const Headers headers{{"b", "1"}, {"a", std::nullopt}, {"b", ""}};
  const TopicRecord record = written(job, {"{}", "", headers, 5});
  EXPECT_EQ(record.key, "");
  EXPECT_EQ(record.headers, headers);
  EXPECT_EQ(record.timestamp, 5);
  EXPECT_EQ(written(job, {"{}"}).key, std::nullopt);
}

TEST(Sink, SetsKeyHeadersAndTimestamp) {
  JobDriver job(job_with_sink("topic: out, key: k, headers: {h: n}, timestamp: t"));
  const TopicRecord record =
      written(job, {R"({"k":"id","n":7,"t":"2024-01-01"})", "old", {{"h", "0"}, {"g", "1"}}, 5});
  EXPECT_EQ(record.key, "id");
  EXPECT_EQ(record.headers, (Headers{{"g", "1"}, {"h", "7"}}));
  EXPECT_EQ(record.timestamp, 1'704'067'200'000);
  EXPECT_EQ(outcome(job, R"({"t":"soon"})"), "expression-failed");

  JobDriver stamping(job_with_sink("topic: out, timestamp: now"));
  EXPECT_EQ(written(stamping, {.value = "{}", .timestamp = 5}).timestamp, stamping.now());
}

TEST(Sink, ATimestampPastTheRetentionMovesToAHeader) {
  JobDriver job(job_with_sink("topic: out"), {.topics = {{"out", {.retention = day}}}});
  EXPECT_THAT(written(job, {.value = "{}", .timestamp = job.now() - day}).headers, IsEmpty());
  const TopicRecord record = written(job, {.value = "{}", .timestamp = 5});
  EXPECT_EQ(record.timestamp, job.now());
  EXPECT_EQ(record.headers, (Headers{{"weir.timestamp", "5"}}));
}

TEST(Sink, AnUnusableTopicMakesADeadLetterOrGoesToTheFallback) {
  const DriverOptions options{.topics = {{"a-gone", {.missing = true}}}};
  JobDriver strict(job_with_sink("topic-from: to, allow: ['a-*']"), options);
  JobDriver lenient(job_with_sink("topic-from: to, allow: ['a-*'], fallback: out"), options);
  for (const auto& [topic, reason] : {std::pair{"null", "topic-absent"},
                                      {"7", "topic-illegal"},
                                      {R"("a-../b")", "topic-illegal"},
                                      {R"("in")", "topic-is-input"},
                                      {R"("a-1.changelog")", "topic-reserved"},
                                      {R"("b")", "topic-not-allowed"},
                                      {R"("a-gone")", "topic-missing"}}) {
    const std::string event = fmt::format(R"({{"to":{}}})", topic);
    EXPECT_EQ(outcome(strict, event), reason);
    EXPECT_TRUE(passes(lenient, event));
  }

  JobDriver creating(job_with_sink("topic-from: to, allow: ['a-*'], create: true"), options);
  creating.push("in", R"({"to":"a-gone"})");
  EXPECT_THAT(creating.take("a-gone"), SizeIs(1));
}

TEST(Sink, AMissingFixedTopicHaltsTheJob) {
  JobDriver job(job_with_sink("topic: out"), {.topics = {{"out", {.missing = true}}}});
  job.push("in", "{}");
  EXPECT_THAT([&] { job.settle(); }, ThrowsMessage<Failure>(HasSubstr("topic out does not exist")));
}

TEST(Sink, ACompactedTopicNeedsAKey) {
  JobDriver job(job_with_sink("topic: out"), {.topics = {{"out", {.compacted = true}}}});
  EXPECT_EQ(outcome(job, "{}"), "key-required");
  EXPECT_EQ(written(job, {"{}", "k"}).key, "k");
}

TEST(DeadLetter, ARecordTooLargeForItsTopicIsCutToFitAtAWholeCharacter) {
  const TopicSettings small{.max_bytes = 1'000};
  JobDriver job(job_with_sink("topic: out"),
                {.topics = {{"out", small}, {"job.dead-letter", small}}});
  std::string event = R"({"text":")";
  for (int n = 0; n < 1'000; ++n) event += "€";
  job.push("in", event += "\"}");
  const DeadLetter letter = job.take_dead_letters().at(0);
  EXPECT_TRUE(json_includes(letter.json, R"({"reason":"too-large","truncated":true})"));
  EXPECT_LE(letter.json.size(), small.max_bytes);
  const std::string kept = string_member(letter.json, "value");
  EXPECT_GT(kept.size(), 100);
  EXPECT_TRUE(event.starts_with(kept));
}

TEST(DeadLetter, HoldsTheInputRecordAndWhereItCameFrom) {
  JobDriver job(job_with_sink("topic: out"), {.topics = {{"in", {.partitions = 2}}}});
  job.push("in", "{}", 1);
  job.push_record("in", {"\xFF", "k", {{"h", "v"}}, 5, 1});
  const std::string letter = job.take_dead_letters().at(0).json;
  EXPECT_TRUE(json_includes(letter, R"({"reason":"invalid-utf8","step":"in","key":"k",
      "source":{"topic":"in","partition":1,"offset":1},"headers":[{"name":"h","value":"v"}],
      "value_base64":"/w=="})"))
      << letter;
}

// --- Exactly once ---

/// Two dedups in a row, the plain way.
class Oracle {
 public:
  static constexpr Millis ttl = 100;

  void take(int key, bool is_deliverable, const std::string& event, Millis now) {
    if (key == 0) {
      ++dead_letters;
    } else if (is_new(first_, key, now)) {
      first_[key] = now;
      if (!is_new(second_, key, now)) return;
      if (is_deliverable) {
        second_[key] = now;
        output.push_back(event);
      } else {
        ++dead_letters;
      }
    }
  }

  Texts output;
  size_t dead_letters = 0;

 private:
  bool is_new(const std::map<int, Millis>& seen, int key, Millis now) const {
    return !seen.contains(key) || now - seen.at(key) >= (&seen == &first_ ? ttl : 3 * ttl);
  }

  std::map<int, Millis> first_;
  std::map<int, Millis> second_;
};

TEST(ExactlyOnce, AJobOfTwoStagesAgreesWithAnOracleAcrossCrashes) {
  std::mt19937_64 random(test_seed());
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  JobDriver job(job_of({"in: {type: source, topic: in}",
                        "first: {type: dedup, input: in, key: k, ttl: 100ms}",
                        "second: {type: dedup, input: first, key: k + 1, ttl: 300ms}",
                        "out: {type: sink, input: second, topic-from: to, allow: [out]}"}),
                {.topics = {{"in", {.partitions = 3}}}, .batch_size = 5});
  Oracle oracle;
  int pushed = 0;
  for (int round = 0; round < 40; ++round) {
    for (int left = below(30); left > 0; --left, ++pushed) {
      const int key = below(25);
      const bool is_deliverable = below(4) > 0;
      const std::string event =
          fmt::format(R"({{"k":{},"to":"{}","n":{}}})", key == 0 ? "null" : fmt::to_string(key),
                      is_deliverable ? "out" : "nowhere", pushed);
      job.push("in", event, below(3));
      oracle.take(key, is_deliverable, event, job.now());
    }
    if (below(4) == 0) job.crash();
    while (below(2) == 0) job.crash_before_commit(below(5), below(2));
    job.advance(below(4) * Oracle::ttl / 4);
  }
  EXPECT_THAT(job.take_values("out"), UnorderedElementsAreArray(oracle.output));
  EXPECT_THAT(job.take_dead_letters(), SizeIs(oracle.dead_letters));
  EXPECT_EQ(job.figures("in")["in"], pushed);
  EXPECT_EQ(job.figures("out")["out"], std::ssize(oracle.output));
  expect_balanced(job);
}

}  // namespace
}  // namespace weir::testing
