#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "actors/formats/missing_schemas.hpp"
#include "actors/testing/job_driver.hpp"
#include "config/load.hpp"
#include "tests/config/loading.hpp"

namespace weir::testing {
namespace {

using namespace std::string_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

const std::string folder = WEIR_SOURCE_DIR "/tests/formats/schemas/";
const std::string as_avro = "format: avro, schema: '" + folder + "order.avsc'";
const std::string as_protobuf =
    "format: protobuf, message: Order, schema: '" + folder + "order.proto'";

// Both hold order 7, which is paid, at 2.5 ms, by Ann.
const std::string avro_order = "\x0E\x02\0\x88\x27\x02\x64\0\x02\x06"s + "Ann";
const std::string protobuf_order =
    "\x08\x07\x10\x01\x22\x05\x10\xA0\xCB\x98\x01\x3A\x05\x0A\x03"s + "Ann";
const std::string avro_json =
    R"({"id":7,"state":"PAID","note":null,"at":2.5,"total":1.00,"tags":[],"buyer":{"name":"Ann"}})";

std::string source(const std::string& options, const std::string& name = "in") {
  return fmt::format("{0}: {{type: source, topic: {0}, {1}}}", name, options);
}

std::string sink(const std::string& input, const std::string& options = "") {
  return fmt::format("out: {{type: sink, topic: out, input: {}, {}}}", input, options);
}

Strings take_reasons(JobDriver& job) {
  Strings reasons;
  for (const DeadLetter& letter : job.take_dead_letters()) reasons.push_back(letter.reason);
  return reasons;
}

TEST(Formats, AnUntouchedEventLeavesByteForByte) {
  // The second ends in a field that the schema lacks.
  for (const auto& [format, order] :
       {std::pair(as_avro, avro_order), {as_protobuf, protobuf_order + "\xF8\x01\x01"}}) {
    for (const std::string& sink_format : {""s, format}) {
      JobDriver job(job_with({source(format + ", fields: {id: string, at: time}"),
                              R"(paid: {type: filter, input: in, where: 'state == "PAID"'})",
                              "once: {type: dedup, input: paid, key: [id, buyer.name], ttl: 1d}",
                              sink("once", sink_format)}));
      for (const std::string& value : {order, order, order.substr(0, 6)}) job.push("in", value);
      EXPECT_THAT(job.take_values("out"), ElementsAre(order));
      EXPECT_THAT(take_reasons(job),
                  ElementsAre(format == as_avro ? "invalid-avro" : "invalid-protobuf"));
    }
  }
}

TEST(Formats, AMapKeepsFieldsInTheirDeclaredTypes) {
  JobDriver job(
      job_with({source(as_avro + ", fields: {id: string, at: time}"),
                "m: {type: map, input: in, keep: true, fields: {buyer: buyer.name}}", sink("m")}));
  job.push("in", avro_order);
  EXPECT_THAT(
      job.take_values("out"),
      ElementsAre(
          R"({"id":"7","state":"PAID","note":null,"at":2,"total":1.00,"tags":[],"buyer":"Ann"})"));
}

TEST(Formats, ASinkConvertsBetweenFormats) {
  const std::string csv = "format: csv, columns: [id, state], fields: {id: int}";
  const std::vector<std::array<std::string, 4>> rows = {
      {as_avro, avro_order, "format: json", avro_json},
      {"format: json", avro_json, as_avro, avro_order},
      {as_protobuf, protobuf_order + "\x29\0\0\0\0\0\0\xF0\x3F"s, as_avro, avro_order},
      {csv, "7,PAID", as_protobuf, "\x08\x07\x10\x01"},
      {csv, "7,PAID", "format: json", R"({"id":7,"state":"PAID"})"}};
  for (const auto& [from, input, to, output] : rows) {
    JobDriver job(job_with({source(from + ", tombstones: forward"), sink("in", to)}));
    job.push("in", input);
    job.push_record("in", {.key = "k"});
    EXPECT_THAT(job.take("out"), ElementsAre(Field(&TopicRecord::value, output),
                                             Field(&TopicRecord::value, std::nullopt)));
  }
}

TEST(Formats, WhatASchemaCannotHoldIsADeadLetter) {
  JobDriver job(job_with({source("format: json"), sink("in", as_avro)}));
  job.push("in", R"({"id":1,"colour":"red"})");
  EXPECT_THAT(job.take_dead_letters(),
              ElementsAre(AllOf(Field(&DeadLetter::reason, "schema-mismatch"),
                                Field(&DeadLetter::message, HasSubstr(R"(no field "colour")")))));
}

TEST(Formats, AFileGetsJson) {
  JobDriver job(job_with({source(as_avro), "out: {type: side-output, input: in, file: orders}"}));
  job.push("in", avro_order);
  EXPECT_THAT(job.take_values("orders"), ElementsAre(avro_json));
}

TEST(Formats, EventsAndKeysAreReadAgainAfterALinkAndACrash) {
  const std::string nearest = "kind: nearest, wait: 1s, ttl: 1m";
  JobDriver job(job_with(
      {source(as_avro + ", key-format: long", "a"), source(as_protobuf, "b"),
       "once: {type: dedup, input: a, key: kafka.key, ttl: 1d}",
       "pair: {type: join, left: once, right: b, key: id, time: at, " + nearest + "}",
       "alone: {type: map, input: pair.unpaired, fields: {next: kafka.key + 1, by: buyer.name}}",
       "both: {type: map, input: pair, fields: {left: left, by: right.buyer.name}}",
       sink("[alone, both]")}));
  job.push_record("a", {avro_order, "\0\0\0\0\0\0\0\x01"s});
  job.push_record("a", {"\x10" + avro_order.substr(1), "\0\0\0\0\0\0\0\x02"s});
  job.settle();
  job.crash();
  job.push("b", protobuf_order);
  job.end();
  EXPECT_THAT(job.take_values("out"),
              ::testing::UnorderedElementsAre(R"({"left":)" + avro_json + R"(,"by":"Ann"})",
                                              R"({"next":3,"by":"Ann"})"));
}

TEST(Formats, KeysAreReadAndWrittenInTheirFormats) {
  const std::string buyer = "key-format: protobuf, key-schema: '" + folder + "buyer.proto'";
  const std::string minus_two = std::string(7, '\xFF') + '\xFE';
  const std::vector<std::array<std::string, 4>> rows = {
      {"key-format: long", minus_two, "", minus_two},
      {"key-format: long", minus_two, "key-format: string", "-2"},
      {"key-format: long", "short", "", "invalid-key"},
      {"key-format: string", "-2", "key-format: long", minus_two},
      {"key-format: string", "two", "key-format: long", "invalid-key"},
      {"key-format: string", "two", "key-format: json", R"("two")"},
      {"key-format: json", R"({"name": "X"})", buyer, "\x0A\x01X"},
      {"key-format: json", R"({"name": "X"})", "key-format: json", R"({"name": "X"})"},
      {"key-format: json", "{", "", "invalid-key"},
      {buyer, "\x0A\x01X", "key: kafka.key.name", "X"},
      {buyer, "\x0A\x01X\x10\x01", buyer, "\x0A\x01X\x10\x01"},
      {buyer, "\x0A\x05X", "", "invalid-key"}};
  for (const auto& [from, key, to, expected] : rows) {
    JobDriver job(job_with({source("format: raw, " + from), sink("in", to)}));
    job.push_record("in", {"v", key});
    job.push_record("in", {"v"});
    Strings found = take_reasons(job);
    for (const TopicRecord& record : job.take("out")) found.push_back(record.key.value_or("null"));
    EXPECT_THAT(found, ElementsAre(expected, "null")) << from << " to " << to;
  }
}

TEST(FormatOptions, MistakesAreNamed) {
  const auto registry = [](const std::string& options) {
    return "kafka: {schema-registry: {" + options + "}}\n" + copy_job;
  };
  const auto reading = [](const std::string& options) {
    return job_with({source(options), sink("in")});
  };
  const std::vector<std::array<std::string, 2>> rows = {
      {reading("format: avro"), ":4: format: needs kafka.schema-registry"},
      {reading("format: avro, schema: absent.avsc"), R"(:4: schema: "absent.avsc": cannot read)"},
      {reading("format: avro, schema: '" + folder + "order.proto'"), "not JSON"},
      {reading("format: protobuf, message: Ordr, schema: '" + folder + "order.proto'"),
       "shop.Order"},
      {reading("schema: a.avsc"), "goes only with"},
      {reading("topic-pattern: a.*"), "keep one of the two"},
      {job_with({"in: {type: source, topic-pattern: '(a'}", sink("in")}), "regular expression"},
      {job_with({source("format: raw"), sink("in", as_avro)}), "is raw"},
      {job_with({source("key-format: long"), "b: {type: source, topic: in}", sink("[in, b]")}),
       "same key-format"},
      {registry("url: 'registry:8081'"), "expected a URL"},
      {registry("url: 'https://ann:secret@registry'"), "cannot hold credentials"},
      {registry("url: 'http://registry', username: ann, password: secret"), "clear text"},
      {registry("url: 'http://registry', tls: {ca: ca.pem}"), "https://"},
      {registry("url: 'https://registry', token: 'Bearer secret'"), "one word"}};
  for (const auto& row : rows) {
    EXPECT_THAT([&] { load_text("a.yaml", row[0]); },
                ThrowsMessage<ConfigError>(AllOf(HasSubstr(row[1]), Not(HasSubstr("secret")))));
  }
}

TEST(FormatOptions, ThePlanHashCoversWhatASourceReads) {
  const TempDir directory;
  const auto hash = [](const std::string& options) {
    return load_text("a.yaml", "kafka: {schema-registry: {url: 'http://r'}}\n" +
                                   job_with({"in: {type: source, " + options + "}", sink("in")}))
        .jobs[0]
        .hash;
  };
  const auto with_schema = [&](const std::string& text) {
    return hash("topic: a, format: protobuf, schema: '" +
                directory.write("a.proto", text).string() + "'");
  };
  const std::set hashes = {hash("topic: a"),
                           hash("topic-pattern: a"),
                           hash("topic-pattern: a.*"),
                           hash("topic: a, format: avro"),
                           hash("topic: a, format: protobuf"),
                           hash("topic: a, key-format: long"),
                           with_schema("message M {optional int32 a = 1;}"),
                           with_schema("message M {optional int32 b = 1;}")};
  EXPECT_EQ(hashes.size(), 8);
  EXPECT_TRUE(hashes.contains(hash("topic: a, key-format: string")));
  EXPECT_TRUE(hashes.contains(
      with_schema("\xEF\xBB\xBF// A note.\r\nmessage M {\r\n  optional int32 a = 1;\r\n}\r\n")));
}

TEST(FormatOptions, APatternMatchesAWholeName) {
  const Plan plan =
      load_text("a.yaml", job_with({"in: {type: source, topic-pattern: a|b-.}", sink("in")}));
  const auto& matches = std::get<SourceSpec>(plan.jobs[0].steps[0].spec).matches_pattern;
  EXPECT_TRUE(matches("a") && matches("b-1"));
  EXPECT_FALSE(matches("ab") || matches("b-12"));
}

class MissingSchema : public ::testing::Test {
 protected:
  using enum MissingSchemas::Verdict;

  /// Asks every half second until the id is believed to be missing.
  Millis wait_for(int32_t id) {
    const Millis start = now_;
    while (missing_.note_missing(id, now_) == in_doubt) now_ += 500;
    return now_ - start;
  }

  MissingSchemas missing_;
  Millis now_ = 0;
};

TEST_F(MissingSchema, IsBelievedAfterTenSecondsAndForAsLongAsItKeepsComing) {
  EXPECT_EQ(wait_for(7), 10'000);
  for (int minute = 0; minute < 20; ++minute, now_ += 60'000) EXPECT_EQ(wait_for(7), 0);
  now_ += MissingSchemas::memory;
  EXPECT_EQ(wait_for(7), 10'000);
}

TEST_F(MissingSchema, AnOutageDoesNotCountAsWaiting) {
  EXPECT_EQ(missing_.note_missing(7, now_), in_doubt);
  now_ += 60'000;
  EXPECT_EQ(wait_for(7), 8'000);
}

TEST_F(MissingSchema, OnlyWaitsThatWereInVainAreRationed) {
  for (int32_t id = 1; id < 100; ++id) {
    EXPECT_EQ(missing_.note_missing(id, now_), in_doubt);
    missing_.note_found(id);
  }
  for (int32_t id = 100; id < 200; ++id) wait_for(id);
  EXPECT_EQ(now_, 30'000);
  EXPECT_EQ(missing_.note_missing(200, now_), assumed);
  now_ = MissingSchemas::memory;
  EXPECT_EQ(wait_for(200), 10'000);
}

TEST_F(MissingSchema, GarbageLeavesTheWaitsOfLikelyIds) {
  for (int32_t id = 0; id < 1000; ++id) wait_for(-id), wait_for((1 << 24) + id);
  EXPECT_EQ(now_, 10'000);
  EXPECT_EQ(wait_for(100'001), 10'000);
}

}  // namespace
}  // namespace weir::testing
