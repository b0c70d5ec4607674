#include <random>
#include <sstream>

#include <gmock/gmock.h>

#include "tests/config/loading.hpp"
#include "tests/support/seed.hpp"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Table = std::vector<std::pair<std::string, std::string>>;

/// The lines of the report, without the file's directory.
Strings mistakes(const std::string& name, const std::string& text,
                 const LoadOptions& options = {}) {
  Strings lines;
  try {
    load_text(name, text, options);
  } catch (const ConfigError& error) {
    std::istringstream report(error.what());
    for (std::string line; std::getline(report, line);) {
      lines.push_back(line.starts_with('/') ? line.substr(line.find(name)) : line);
    }
  }
  return lines;
}

/// Each text must give its one mistake, and no other in its wake.
void expect_one_each(const std::string& name, const Table& table) {
  for (const auto& [text, message] : table) {
    EXPECT_THAT(mistakes(name, text), ElementsAre(HasSubstr(message))) << text.substr(0, 400);
  }
}

void expect_one_for_each_step(Table table) {
  for (auto& entry : table) entry.first = job_around({entry.first});
  expect_one_each("a.yaml", table);
}

void expect_one_for_each_override(const std::string& prefix, const Table& table) {
  for (const auto& [change, message] : table) {
    EXPECT_THAT(mistakes("a.yaml", copy_job, {.overrides = {prefix + change}}),
                ElementsAre(HasSubstr(message)));
  }
}

TEST(Mistakes, ComeAllAtOnceInTheFilesOrder) {
  const std::string text = job_around({"f: {type: filter, input: s, where: a = 1}",
                                       "x: {type: dedup, input: f.rejectd, key: k, tll: 1s}"});
  EXPECT_THAT(
      mistakes("a.yaml", text + "node: {threads: 0}", {.overrides = {"jobs.j.start=last"}}),
      ElementsAre(
          R"(a.yaml:5: where: expected an operator or the end at "= 1"; compare with ==)",
          R"(a.yaml:6: input: "f" has no port "rejectd"; did you mean "rejected"?)",
          R"(a.yaml:6: x: unknown key "tll"; did you mean "ttl"?)",
          R"(a.yaml:8: threads: "0" is not a whole number from 1 to 1024)",
          R"(--set jobs.j.start: start: unknown value "last"; expected "earliest" or "latest")"));
}

TEST(Mistakes, InYaml) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 25; ++i) {
    const std::string previous = "*a" + std::to_string(i - 1);
    bomb.append("a").append(std::to_string(i)).append(": &a").append(std::to_string(i));
    bomb.append(" [").append(previous).append(", ").append(previous).append("]\n");
  }
  const auto filter = [](const std::string& where) {
    return job_around({"x:", "  type: filter", "  input: s", "  where: " + where});
  };
  expect_one_each("a.yaml",
                  {{"", R"(a.yaml: the config needs "jobs")"},
                   {"jobs:", "needs at least one job"},
                   {"- a", "expected keys"},
                   {",", "a.yaml:1: not YAML"},
                   {copy_job + "jobs: 1",
                    R"(a.yaml:6: the key "jobs" is repeated; it is first given on line 1)"},
                   {copy_job + "---\na: 1", "one YAML document"},
                   {filter("!done"), "a.yaml:8: YAML reads a leading ! as a tag"},
                   {filter("! done"), "a.yaml:8: YAML reads a leading ! as a tag"},
                   {filter("a ? b : c"), "a.yaml:8: not YAML"},
                   {"a: &a [*a]", "inside its own anchor"},
                   {"a: " + std::string(5000, '['), "more than 32 levels"},
                   {bomb, "more than 20000 values"},
                   {std::string((1 << 20) + 1, '#'), "at most 1 MiB"},
                   {"\xFF\xFEj", "save it as UTF-8"}});
}

TEST(Mistakes, StopAtTwoHundred) {
  std::string text = copy_job;
  for (int key = 0; key < 1'000; ++key) text += "key" + std::to_string(key) + ": 1\n";
  const Strings report = mistakes("a.yaml", text);
  ASSERT_EQ(report.size(), 201);
  EXPECT_EQ(report.back(), "a.yaml: the search stops at 200 mistakes");
}

TEST(Mistakes, InIni) {
  const std::string job =
      "[jobs.j.steps]\ns.type=source\ns.topic=in\nz.type=sink\nz.input=s\nz.topic=out\n";
  expect_one_each(
      "a.ini",
      {{job + "s.topic = b", R"(a.ini:7: the key "topic" is repeated)"},
       {job + "s.topic.x = b", R"(a.ini:7: "topic" already has a value)"},
       {job + "s.format: raw", "a.ini:7: expected [section], key = value"},
       {job + "[node\nthreads = 1", "a.ini:7: a section's line must end with ]"},
       {job + "s.format = raw ; bytes", "a comment takes a whole line"},
       {job + "s.format =\u00a0raw", "a.ini:7: this line holds a no-break space"},
       {job + "s..format = raw", "a.ini:7: a name is empty"},
       {job + "\r\n[Node]\r\nthreads=1", R"(a.ini:8: unknown key "Node"; did you mean "node"?)"}});
}

TEST(Mistakes, InTheFilesName) {
  EXPECT_THAT(mistakes("a.toml", copy_job),
              ElementsAre(HasSubstr("must end in .yaml, .yml or .ini")));
  const TempDir directory;
  EXPECT_THAT([&] { load_plan(directory / "a.yaml"); },
              ::testing::ThrowsMessage<ConfigError>(HasSubstr("No such file")));
}

TEST(Mistakes, InSettings) {
  expect_one_for_each_override("",
                               {{"node.memory=63MiB", "at least 64MiB"},
                                {"node.memory=512", "is not a size"},
                                {"node.threads", "--set node.threads: expected a.b.c=VALUE"},
                                {"node.state_dir=x", R"(did you mean "state-dir"?)"},
                                {"node.state-dir=${NONE}", "the variable NONE is not set"},
                                {"node.state-dir=${A", "${NAME:-default}"},
                                {"kafka.consumer.group.id=g", R"(use the job's "group-id")"},
                                {"kafka.producer.topic.acks=1", "weir sets this itself"},
                                {"jobs.j.shards=1025", "from 1 to 1024"},
                                {"jobs.j.commit-interval=100", "is not a duration"},
                                {"jobs.j.commit-interval=1M", "is not a duration"},
                                {"jobs.j.commit-interval=999999999999999d", "is not a duration"},
                                {"jobs.j.commit-interval=0s", "between 1ms and"},
                                {"jobs.j.enabled=false", "no job is enabled"},
                                {"jobs.j.group-id=a/b", "cannot name the changelog topic"},
                                {"jobs.j.dead-letter=in", "this job's own input"},
                                {"jobs.j.steps=", "needs a source step"}});
  EXPECT_THAT(mistakes("a.yaml", copy_job, {.jobs = {"jj"}}),
              ElementsAre(R"(--job: unknown job "jj"; did you mean "j"?)"));
}

TEST(Mistakes, NeverShowAKafkaPropertysValue) {
  LoadOptions options{.overrides = {"kafka.properties.a.b=secret", "kafka.properties.c:secret"}};
  options.check_kafka_property = [](const std::string&, const std::string& value) {
    return "Invalid value \"" + value + "\"";
  };
  EXPECT_THAT(mistakes("a.yaml", copy_job, options),
              ElementsAre(R"(--set kafka.properties.a.b: a.b: Invalid value "***")",
                          "--set kafka.properties.c: expected a.b.c=VALUE"));
}

TEST(Mistakes, InSourcesAndSinks) {
  expect_one_for_each_override(
      "jobs.j.steps.", {{"s.topic=a b", "is not a topic name"},
                        {"s.fields.a=integer", R"(unknown value "integer")"},
                        {"s.fields.a=enum", "an enum needs"},
                        {"s.fields.a.type=enum", R"(needs "values")"},
                        {"s.fields.a.tpye=int", R"(did you mean "type"?)"},
                        {"s.fields.a.required=true", R"(needs "type")"},
                        {"s.fields.a b=int", R"(event["a b"])"},
                        {"z.topic=in", "this job's own input"},
                        {"z.topic=j.changelog", R"(the changelog of the job "j")"},
                        {"z.topic=__consumer_offsets", "Kafka's own topics"},
                        {"z.topic-from=t", "keep one of the two"},
                        {"z.fallback=t", R"(goes only with "topic-from")"},
                        {"z.key=meta.k", R"(no map before this step attaches the meta "k")"}});
  const auto sink = [](const std::string& options) {
    return job_with({source_step, "z: {type: sink, input: s, " + options + "}"});
  };
  expect_one_each("a.yaml", {{sink("key: k"), R"(needs "topic" or "topic-from")"},
                             {sink(R"(topic-from: '"t"', allow: t)"), "is a constant"},
                             {sink("topic-from: t"), R"(needs "allow")"},
                             {sink("topic_from: t, allow: a"), R"(did you mean "topic-from"?)"},
                             {sink("topic-from: t, allow: ^a.+"), "can match no topic"},
                             {sink("topic-from: t, allow: a, fallback: in"), "own input"}});
}

TEST(Mistakes, InSteps) {
  expect_one_for_each_step(
      {{"x: {type: filtr, input: s, where: a}", R"(did you mean "filter"?)"},
       {"x: {Type: filter, input: s, where: a}", R"(did you mean "type"?)"},
       {"x: {type: filter, inptu: s, where: a}", R"(did you mean "input"?)"},
       {"x: 5", "expected keys with values"},
       {"x: {type: filter, input: s}", R"(x: needs "where")"},
       {R"(x: {type: filter, input: s, where: '"a > 1"'})", "a string is not a condition"},
       {"x: {type: split, input: s}", R"(needs "routes")"},
       {"x: {type: split, input: s, routes: {out: a}}", "a route cannot be named"},
       {"x: {type: dedup, input: s, key: k}", R"(needs "ttl")"},
       {R"(x: {type: dedup, input: s, key: ['"k"'], ttl: 1s})", "every event the same key"},
       {"x: {type: dedup, input: s, key: k, ttl: 1s, clock: event}", R"(needs "time")"},
       {"x: {type: map, input: s}", R"(needs "fields", "meta" or "drop")"},
       {"x: {type: map, input: s, fields: [a.id, b.id]}", R"(two fields would be named "id")"},
       {"x: {type: map, input: s, fields: [a + 1]}", "NAME: EXPRESSION"},
       {"x: {type: map, input: s, fields: ['a[0]']}", "does not end in a name"},
       {"x: {type: map, input: s, fields: {a: [b]}}", "put it in quotes"},
       {"x: {type: map, input: s, fields: {a: user-id}}", R"(event["user-id"])"}});
}

TEST(Mistakes, InWiring) {
  expect_one_for_each_step(
      {{"x: {type: filter, input: ss, where: a}", R"(unknown step "ss"; did you mean "s"?)"},
       {"x: {type: filter, input: [s, s.out], where: a}", "listed twice"},
       {"x: {type: filter, input: s.dead-letter, where: a}", "dead letters are on no port"},
       {"x: {type: filter, input: [s, x], where: a}", "cycle: x -> x"},
       {"x: {type: filter, input: s, where: a, discard: rejectd}", R"(did you mean "rejected"?)"},
       {"x: {type: split, input: s, routes: {a: b}}", R"(no port "out"; expected "a" or "other")"},
       {"x: {type: sink, input: s, topic: t}", R"(nothing leaves "x")"}});

  const std::string filter = ": {type: filter, where: a, input: ";
  expect_one_each(
      "a.yaml",
      {{job_with({source_step}), R"(a.yaml:4: s: no step reads "s")"},
       {job_with({source_step, "a/b: {type: sink, input: s, topic: t}"}), "a name takes up to 64"},
       {job_around({"p: {type: split, input: s, routes: {a: u, b: v}}", "x" + filter + "p.a}"}),
        R"(no step reads "p.b")"},
       {job_around({"a" + filter + "[s, x]}", "b" + filter + "a}", "x" + filter + "b}"}),
        "cycle: a -> b -> x -> a"},
       {job_around({"m: {type: map, input: s, meat: {k: 1}}",
                    "x: {type: filter, input: m, where: meta.k}"}),
        R"(did you mean "meta"?)"},
       {copy_job + "  k: {group-id: j, steps: {s: {type: source, topic: t, discard: out}}}",
        R"(the job "j" has the group-id "j" too)"}});
}

TEST(Mistakes, WithARawSource) {
  const std::string raw = "s: {type: source, topic: in, format: raw";
  const std::string keyed_sink = "z: {type: sink, input: m, topic: out, key: id}";
  expect_one_each(
      "a.yaml",
      {{job_with({raw + ", fields: {a: int}}", sink_step}), "a raw source parses nothing"},
       {job_with({raw + "}", "m: {type: map, input: s, meta: {a: 1}}", keyed_sink}),
        R"("s" is raw)"},
       {job_with({raw + "}", "m: {type: map, input: s, keep: true, fields: {id: 1}}", keyed_sink}),
        R"(keep: the source "s" is raw)"}});
}

TEST(Mistakes, ADamagedFileGivesAPlanOrAReport) {
  std::mt19937_64 random(test_seed());
  constexpr std::string_view noise = "\n :,.=[]{}\"'!&*#$-\\x0";
  for (const std::string name : {"click-to-product.yaml", "click-to-product.ini"}) {
    std::ostringstream original;
    original << std::ifstream(WEIR_SOURCE_DIR "/config/jobs/" + name).rdbuf();
    for (int i = 0; i < 500; ++i) {
      std::string text = original.str();
      for (uint64_t edits = 1 + random() % 3; edits > 0; --edits) {
        const size_t place = random() % text.size();
        const size_t removed = random() % 8;
        text.replace(place, removed, 1, noise[random() % noise.size()]);
      }
      EXPECT_THAT(mistakes(name, text), ::testing::Each(::testing::StartsWith(name + ":"))) << text;
    }
  }
}

}  // namespace
}  // namespace weir::testing
