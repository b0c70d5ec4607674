#include <gmock/gmock.h>

#include "tests/config/loading.hpp"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

JobPlan click_job(const Strings& changes = {}, const std::string& extension = "yaml") {
  LoadOptions options;
  for (const std::string& change : changes) {
    options.overrides.push_back("jobs.click-to-product.steps." + change);
  }
  return load_plan(WEIR_SOURCE_DIR "/config/jobs/click-to-product." + extension, options)
      .jobs.at(0);
}

JobPlan yaml_job(const std::string& text, const Strings& overrides = {}) {
  return load_text("job.yaml", text, {.overrides = overrides}).jobs.at(0);
}

const Step& step(const JobPlan& job, const std::string& name) {
  return job.steps.at(std::ranges::find(job.steps, name, &Step::name) - job.steps.begin());
}

template <class Spec>
Spec spec(const JobPlan& job, const std::string& name) {
  return std::get<Spec>(step(job, name).spec);
}

template <class Item>
Strings names(const std::vector<Item>& items) {
  Strings result;
  for (const Item& item : items) result.push_back(item.name);
  return result;
}

Strings texts(const std::vector<NamedExpression>& entries) {
  Strings result;
  for (const auto& [name, value] : entries) result.push_back(name + "=" + value.text());
  return result;
}

Strings ports(const JobPlan& job) {
  constexpr const char* fates[] = {"read", "ends", "unrouted", "dead", "inlet"};
  Strings result;
  for (const Port& port : job.ports) {
    result.push_back(job.steps[port.step].name + "." + port.name + " " +
                     fates[static_cast<size_t>(port.fate)] + (port.goes_home ? " home" : ""));
  }
  return result;
}

TEST(Plan, WiresTheClickJob) {
  const JobPlan job = click_job();
  EXPECT_THAT(names(job.steps), ElementsAre("clicks", "known-platform", "by-platform", "first-seen",
                                            "to-product", "products", "unknown-platform"));
  EXPECT_EQ(job.route_steps, 3);
  EXPECT_EQ(
      ports(job),
      (Strings{"clicks.out read", "clicks.dead-letter dead home", "known-platform.out read",
               "known-platform.rejected read home", "known-platform.dead-letter dead home",
               "by-platform.app read", "by-platform.web read home", "by-platform.other read home",
               "by-platform.dead-letter dead home", "first-seen.in inlet", "first-seen.out read",
               "first-seen.duplicates ends", "first-seen.dead-letter dead", "to-product.out read",
               "to-product.dead-letter dead", "products.out ends", "products.dead-letter dead",
               "unknown-platform.out ends", "unknown-platform.dead-letter dead"}));
  EXPECT_THAT(step(job, "first-seen").inputs, ElementsAre(5));
  EXPECT_EQ(step(job, "first-seen").inlet, 9);
  EXPECT_THAT(step(job, "to-product").inputs, ElementsAre(6, 10));
  EXPECT_EQ(spec<DedupSpec>(job, "first-seen").ttl, 7 * 86'400'000);
  EXPECT_THAT(job.input_topics(), ElementsAre("click-topic"));
  EXPECT_THAT(job.fixed_output_topics(), ElementsAre("unknown-platform"));
  EXPECT_EQ(job.changelog_topic, "click-to-product.changelog");
  EXPECT_EQ(job.dead_letter_topic, "click-to-product.dead-letter");
}

// Deployed jobs have stored these two numbers.
TEST(Plan, HashesNeverChange) {
  for (const auto* extension : {"yaml", "ini"}) {
    const JobPlan job = click_job({}, extension);
    EXPECT_EQ(job.hash, 0x757c221a67f438afU);
    EXPECT_EQ(step(job, "first-seen").state_signature, 13817366673825478915U);
  }
}

TEST(Plan, HashIgnoresSpellingDefaultsAndTheShardSide) {
  for (const auto* change :
       {"first-seen.ttl=1h", "first-seen.renew=true", "first-seen.missing-key=pass",
        "products.allow=x-*", "to-product.fields=userId", "to-product.meta.more=1",
        "clicks.format=JSON", "clicks.tombstones=dead-letter",
        "known-platform.where=event.platform in['WEB','APP']"}) {
    EXPECT_EQ(click_job({change}).hash, click_job().hash) << change;
  }
}

TEST(Plan, HashCoversWhatReachesAShard) {
  for (const auto* change :
       {"clicks.topic=other", "clicks.tombstones=forward", "clicks.fields.object=int",
        "clicks.fields.userId.required=false", "known-platform.where=true", "first-seen.key=userId",
        "by-platform.routes.app=false", "unknown-platform.input=by-platform.other",
        "first-seen.input=by-platform.app, by-platform.web"}) {
    EXPECT_NE(click_job({change}).hash, click_job().hash) << change;
  }
}

TEST(Plan, SignatureFollowsWhatTheKeyReads) {
  const std::string text = job_with(
      {"s: {type: source, topic: in, fields: {a: int, b: int, c: int, t: {type: time}}}",
       "m: {type: map, input: s, keep: true, fields: {k: a + 1, other: b}, meta: {p: t, q: b}}",
       "d: {type: dedup, input: m, key: [k, c, meta.p], ttl: never}",
       "z: {type: sink, input: d, topic: out}"});
  const auto signature = [&](const std::string& change) {
    return step(yaml_job(text, {"jobs.j.steps." + change}), "d").state_signature;
  };
  const uint64_t original = signature("d.ttl=1s");
  for (const auto* change : {"s.fields.b=string", "m.fields.other=1", "m.meta.q=1", "s.topic=more",
                             "s.fields.t.unit=ms", "s.fields.t.required=true"}) {
    EXPECT_EQ(signature(change), original) << change;
  }
  for (const auto* change :
       {"s.fields.a=string", "s.fields.c=uuid", "s.fields.t.unit=s", "m.fields.k=a + 2",
        "m.meta.p=b", "m.keep=false", "d.key=c, k, meta.p"}) {
    EXPECT_NE(signature(change), original) << change;
  }
}

TEST(Plan, FileOrderDoesNotMatter) {
  Strings steps = {"b: {type: source, topic: [y, x]}",
                   "a: {type: source, topic: w}",
                   "m: {type: map, input: [b, a], meta: {v: 1, u: 2}}",
                   "e: {type: dedup, input: m, key: k, ttl: 1s}",
                   "d: {type: dedup, input: m, key: j, ttl: 1s}",
                   "c: {type: map, input: [e, d], meta: {t: 3}}",
                   "z: {type: sink, input: c, topic: out}"};
  const JobPlan job = yaml_job(job_with(steps));
  EXPECT_THAT(names(job.steps), ElementsAre("a", "b", "m", "d", "e", "c", "z"));
  EXPECT_THAT(job.meta_names, ElementsAre("u", "v", "t"));
  std::ranges::reverse(steps);
  const JobPlan reversed = yaml_job(job_with(steps), {"jobs.j.steps.m.input=a, b"});
  EXPECT_EQ(ports(reversed), ports(job));
  EXPECT_EQ(reversed.hash, job.hash);
}

TEST(Plan, UnreadPortsEndOrAreUnrouted) {
  const std::string text = job_with({"s: {type: source, topic: in, tombstones: drop}",
                                     "p: {type: split, input: s, routes: {a: x, b: y}, discard: b}",
                                     "z: {type: side-output, input: p.a, file: a.jsonl}"});
  EXPECT_THAT(ports(yaml_job(text)),
              ::testing::IsSupersetOf({"s.dropped ends", "p.b ends", "p.other unrouted"}));
  EXPECT_THAT(ports(yaml_job(text, {"jobs.j.steps.p.discard=b, other"})),
              ::testing::Contains("p.other ends"));
}

TEST(Plan, MapsPickPathsOrBuildObjects) {
  const JobPlan job = yaml_job(job_around(
      {R"(m: {type: map, input: s, fields: [user.id, user-name, 'a["b c"]', kafka.offset]})",
       "x: {type: map, input: m, fields: {n: id + 1, o: {p: id, q: {r: 1}}}}"}));
  EXPECT_THAT(texts(spec<MapSpec>(job, "m").fields),
              ElementsAre("id=user.id", R"(user-name=event["user-name"])", R"(b c=a["b c"])",
                          "offset=kafka.offset"));
  EXPECT_THAT(texts(spec<MapSpec>(job, "x").fields),
              ElementsAre("n=id + 1", R"(o={"p": id, "q": {"r": 1}})"));
  EXPECT_TRUE(step(job, "m").fields_read_later);
  EXPECT_FALSE(step(job, "x").fields_read_later);
}

TEST(Plan, AMapGivesARawEventFields) {
  const JobPlan job = yaml_job(job_around({"m: {type: map, input: s, fields: {v: kafka.value}}",
                                           "n: {type: map, input: m, meta: {k: kafka.key}}",
                                           "x: {type: filter, input: n, where: v != meta.k}"}),
                               {"jobs.j.steps.s.format=raw"});
  EXPECT_TRUE(step(job, "m").fields_read_later);
}

TEST(Plan, DeclaredFieldsMayBePathsInBothFormats) {
  const JobPlan yaml = yaml_job(job_with(
      {"s: {type: source, topic: in, fields: {user.id: int, user.type: string, a-b: bool,",
       "  user.at: {type: time, unit: us, required: true}, 'items[0].unit': float}}", sink_step}));
  const JobPlan ini = load_text("job.ini", R"([jobs.j.steps]
z.type = sink
z.input = s
z.topic = out
s.type = source
s.topic = in
[jobs.j.steps.s.fields]
user.id = int
"user.type" = string
a-b = bool
user.at.type = time
user.at.unit = us
user.at.required = true
items[0].unit = float)")
                          .jobs.at(0);
  EXPECT_EQ(ini.hash, yaml.hash);
  const auto fields = spec<SourceSpec>(yaml, "s").fields;
  EXPECT_THAT(names(fields),
              ElementsAre("user.id", "user.type", "a-b", "user.at", "items[0].unit"));
  EXPECT_EQ(fields[0].slot, yaml.fields.root().member("user")->member("id")->slot);
  EXPECT_EQ(fields[3].nanos_per_unit, 1000);
}

TEST(Plan, ReadsSinkOptions) {
  const JobPlan job = yaml_job(
      job_with({source_step, "z: {type: sink, input: s, topic-from: t, allow: p-*, fallback: rest,",
                "  create: yes, key: id, headers: {trace.id: t}, timestamp: NOW}"}),
      {"jobs.j.steps.z.headers.trace.id=u", "jobs.j.steps.z.headers.span.id='x'"});
  const auto sink = spec<SinkSpec>(job, "z");
  EXPECT_EQ(sink.topic_from->text(), "t");
  EXPECT_EQ(sink.key->text(), "id");
  EXPECT_THAT(texts(sink.headers), ElementsAre("trace.id=u", R"(span.id="x")"));
  EXPECT_TRUE(sink.create && sink.stamp_now && !sink.timestamp);
  EXPECT_THAT(job.fixed_output_topics(), ElementsAre("rest"));
}

TEST(Plan, ReadsUnits) {
  for (const auto& [text, millis] : std::map<std::string, Millis>{
           {"250ms", 250}, {"60 S", 60'000}, {"1h30m", 5'400'000}, {"2D", 172'800'000}}) {
    EXPECT_EQ(yaml_job(copy_job, {"jobs.j.commit-interval=" + text}).commit_interval, millis);
  }
  EXPECT_EQ(load_text("a.yml", copy_job + "node: {memory: 64mib}").node.memory, 64 << 20);
  EXPECT_EQ(load_text("a.yml", copy_job + "node: {memory: 2 GB}").node.memory, 2'000'000'000);
}

TEST(Plan, ListsSplitOutsideBracketsAndQuotes) {
  for (const std::string list :
       {"min(a, b), c['d,e']", "[min(a, b), c['d,e'],]", "\"min(a, b), c['d,e']\""}) {
    const auto key = step(click_job({"first-seen.key=" + list}), "first-seen").keying.sides[0].key;
    ASSERT_EQ(key.size(), 2);
    EXPECT_EQ(key[1].text(), R"(c["d,e"])");
  }
}

TEST(Plan, LineEndsAndLetterCaseDoNotMatter) {
  const std::string ini =
      "\xEF\xBB\xBF[jobs.j.steps.s] \r\n\r\n type = SOURCE\t\r\n# note\r\ntopic = \"in\"\r\n"
      "[jobs.j.steps.z]\r\ntype=Sink\r\ninput=s\r\ntopic=out";
  const std::string yaml = "\xEF\xBB\xBF---\r\njobs: \r\n\r\n  j:\r\n    steps:\r\n      " +
                           source_step + " \r\n      " + sink_step;
  EXPECT_EQ(load_text("JOB.INI", ini).jobs.at(0).hash, yaml_job(copy_job).hash);
  EXPECT_EQ(load_text("job.YML", yaml).jobs.at(0).hash, yaml_job(copy_job).hash);
}

TEST(Plan, AliasesAndMergesShareSettings) {
  const JobPlan job = yaml_job(
      job_with({"s: &base {type: source, topic: in, format: raw}", "t: {<<: *base, topic: more}",
                "z: {type: sink, input: [s, t], topic: out}"}));
  EXPECT_EQ(spec<SourceSpec>(job, "t").format, Format::raw);
  EXPECT_THAT(spec<SourceSpec>(job, "t").topics, ElementsAre("more"));
}

TEST(Plan, KafkaPropertiesKeepTheirDots) {
  const Plan plan = load_text(
      "a.yaml", copy_job + "kafka: {properties: {ssl: {ca.location: x, key.pem: y}, a.b: 1}}",
      {.overrides = {"kafka.properties.ssl.ca.location=z", "kafka.properties.a.b.c=u=v, w",
                     "kafka.consumer.fetch.min.bytes=1"}});
  EXPECT_THAT(plan.kafka.properties,
              ElementsAre(Pair("a.b", "1"), Pair("a.b.c", "u=v, w"), Pair("ssl.ca.location", "z"),
                          Pair("ssl.key.pem", "y")));
  EXPECT_THAT(plan.kafka.consumer, ElementsAre(Pair("fetch.min.bytes", "1")));
}

TEST(Plan, VariablesExpandInValues) {
  const Plan plan =
      load_text("a.yaml", copy_job + "node:\n  state-dir: ${NONE:-x}/${EMPTY:-y}${EMPTY}/$${z}/$a",
                {.overrides = {"jobs.j.steps.s.topic=${TOPICS}"}});
  EXPECT_EQ(plan.node.state_dir, "x/y/${z}/$a");
  EXPECT_THAT(plan.jobs.at(0).input_topics(), ElementsAre("a", "b"));
}

TEST(Plan, OnlyJobsThatRunNeedTheirVariables) {
  const std::string text = copy_job + R"(  k:
    enabled: false
    group-id: ${NONE}
    steps: {s: {type: source, topic: "${NONE}"}, z: {type: sink, input: s, topic: out}})";
  EXPECT_THAT(names(load_text("a.yaml", text).jobs), ElementsAre("j"));
  EXPECT_THROW(load_text("a.yaml", text, {.jobs = {"k"}}), ConfigError);
  const LoadOptions chosen{.overrides = {"jobs.k.group-id=g", "jobs.k.steps.s.topic=t"},
                           .jobs = {"k"}};
  EXPECT_THAT(names(load_text("a.yaml", text, chosen).jobs), ElementsAre("k"));
}

}  // namespace
}  // namespace weir::testing
