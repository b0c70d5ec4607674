#include <sys/stat.h>

#include <fstream>

#include "tests/operate/tools.hpp"
#include "tests/support/command.hpp"
#include "tests/support/job_test.hpp"

namespace weir::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* token = "0123456789abcdef";
constexpr const char* forget_one = R"({"step":"once","key":[1]})";

/// A node on files, which runs for as long as its pipe is open.
class OneNode : public FileJobTest {
 protected:
  OneNode() {
    define_job(dedup_steps);
    set("node.http", address_);
  }

  std::filesystem::path open_pipe() {
    auto pipe = directory_ / "pipe";
    mkfifo(pipe.c_str(), 0600);
    pipe_.open(pipe, std::ios::in | std::ios::out);
    return pipe;
  }

  void start(const Strings& lines = {event(1)}) {
    node_.emplace(arguments_for(open_pipe()));
    for (const std::string& line : lines) pipe_ << line << '\n' << std::flush;
    node_->run_until("the lines are committed", [&] {
      return metric(get(address_, "/metrics").body, "weir_events_in_total", R"(step="events")") ==
             static_cast<double>(lines.size());
    });
  }

  Exit command(const Strings& words, const Strings& more) const {
    Strings all = command_line(words.back(), more);
    all.insert(all.begin(), words.begin(), words.end() - 1);
    return WeirProcess(all).wait();
  }
  Exit why(const Strings& more) const { return command({"state", "why"}, more); }

  Exit run_lines(const Strings& lines) const {
    std::string text;
    for (const std::string& line : lines) text += line + "\n";
    return run_on(directory_.write("input", text));
  }

  const std::string address_ = http_address(1);
  std::fstream pipe_;
  std::optional<WeirProcess> node_;
};

TEST_F(OneNode, AWebPageCannotForgeARequest) {
  start();
  EXPECT_EQ(post(address_, "/api/forget", forget_one, {}, "text/plain").status, 415);
  EXPECT_EQ(post(address_, "/api/forget", forget_one, {{"Origin", "http://other.test"}}).status,
            403);
  EXPECT_EQ(post(address_, "/api/forget", forget_one, {{"Host", "rebound.test"}}).status, 403);
  EXPECT_EQ(get(address_, "/api/status", {{"Host", "127.0.0.1.rebound.test:80"}}).status, 403);
  EXPECT_EQ(get(address_, "/api/forget?step=once&key=1").status, 404);
  EXPECT_EQ(post(address_, "/api/forget", "[").status, 400);
  EXPECT_THAT(post(address_, "/api/forget", forget_one, {{"Origin", "http://" + address_}}).body,
              HasSubstr(R"("forgotten":true)"));
}

TEST_F(OneNode, ATokenGuardsAllButMetricsAndHealth) {
  set("node.http-token", token);
  start();
  for (const char* path : {"/metrics", "/healthz", "/readyz"})
    EXPECT_EQ(get(address_, path).status, 200);
  for (const char* path : {"/", "/dashboard.js", "/api/status"})
    EXPECT_EQ(get(address_, path).status, 401);
  EXPECT_EQ(post(address_, "/api/forget", forget_one).status, 401);
  EXPECT_EQ(get(address_, "/", {{"Authorization", "Bearer 0123456789abcdeg"}}).status, 401);
  EXPECT_EQ(get(address_, "/", {{"Authorization", "Basic dTowMTIzNDU2Nzg5YWJjZGVm"}}).status, 200);
  EXPECT_TRUE(exited(WeirProcess({"top", "--node", address_}).wait(), 1, "WEIR_TOKEN"));
  EXPECT_THAT(why({"once", "1"}).output, HasSubstr("is held"));
  const Launch with_token{{std::string("WEIR_TOKEN=") + token}};
  EXPECT_TRUE(exited(WeirProcess({"top", "--node", address_}, "/dev/null", with_token).wait(), 0));
  EXPECT_THAT(node_->log(), Not(HasSubstr(token)));

  set("node.http-token", "too-short");
  const Exit check = command({"check"}, {});
  EXPECT_TRUE(exited(check, 2, "at least 16"));
  EXPECT_THAT(check.log, Not(HasSubstr("too-short")));
}

TEST_F(OneNode, BeyondLoopbackOnlyMetricsAndHealthAreOpen) {
  // In octal, weir does not know it for loopback, yet no other host can reach it.
  set("node.http", "0177" + address_.substr(address_.find('.')));
  start();
  EXPECT_EQ(get(address_, "/healthz").status, 200);
  EXPECT_EQ(get(address_, "/").status, 403);
  EXPECT_EQ(post(address_, "/api/forget", forget_one).status, 403);
}

TEST_F(OneNode, ANodeThatCannotReachKafkaIsAliveButNotReady) {
  set("kafka.bootstrap-servers", http_address(2));
  node_.emplace(arguments());
  node_->run_until("it serves", [&] { return get(address_, "/healthz").status == 200; });
  EXPECT_EQ(get(address_, "/readyz").status, 503);
  EXPECT_THAT(get(address_, "/metrics").body,
              AllOf(HasSubstr(R"(weir_running{job_name=")" + job_ + R"("} 0)"),
                    Not(HasSubstr("weir_lag"))));
}

TEST_F(OneNode, ATakenDefaultPortIsNoReasonToFail) {
  const auto with_defaults = [&](const std::string& name, const std::string& input) {
    return Strings{
        "run",          config_,           "--input",     "events=" + input,
        "--output-dir", directory_ / name, "--state-dir", directory_ / (name + "-state")};
  };
  WeirProcess first(with_defaults("first", open_pipe()));
  first.run_until("it runs", [&] { return first.log().find("running") != std::string::npos; });
  const Exit second = WeirProcess(with_defaults("second", "/dev/null")).wait();
  EXPECT_TRUE(exited(second, 0));
  // Something else on this host may have had the port before either.
  EXPECT_THAT(first.log() + second.log, HasSubstr("127.0.0.1:9464 is taken"));
}

TEST_F(OneNode, AnAddressThatIsSetMustBeFree) {
  start();
  state_ = directory_ / "other-state";
  EXPECT_TRUE(exited(WeirProcess(arguments({"--input", "events=/dev/null", "--output-dir",
                                            directory_ / "other-output"}))
                         .wait(),
                     1, "cannot listen on " + address_));
}

TEST_F(OneNode, CountByKeepsItsLabelsBounded) {
  set("jobs.JOB.steps.events.count-by", "id");
  start(events(0, 500));
  const std::string metrics = get(address_, "/metrics").body;
  EXPECT_EQ(metric(metrics, "weir_events_by_value_total"), 500);
  EXPECT_EQ(metric(metrics, "weir_events_by_value_total", "(other)"), 400);
}

TEST_F(OneNode, ATapSamplesDeadLettersAndKeepsTheTerminalSafe) {
  start();
  WeirProcess tap(command_line("tap", {"events.dead-letter", "--count", "1"}));
  tap.run_until("the tap is open", [&] { return tap.log().starts_with("Tapping"); });
  pipe_ << "\x1b[2J\u009b\n" << std::flush;
  EXPECT_THAT(tap.wait().output, AllOf(HasSubstr(R"("line":2,"reason":"invalid-json")"),
                                       HasSubstr(R"("value":"\u001B[2J\u009b")")));
  EXPECT_TRUE(exited(command({"tap"}, {"once.duplicate"}), 2, R"(did you mean "duplicates")"));
}

TEST_F(OneNode, KeyPartsAreReadByTheirTypes) {
  define_job(R"(
    events: {type: source, topic: JOB-in, fields: {user: uuid}}
    once: {type: dedup, input: events, key: [user, id], ttl: never}
    write: {type: sink, input: once, topic: JOB-out})");
  const std::string user = "0F8FAD5B-D9CB-469F-A165-70867728950E";
  const auto with_id = [&](const std::string& id) {
    return R"({"user":")" + user + R"(","id":)" + id + "}";
  };
  ASSERT_TRUE(
      exited(run_lines({with_id("1"), with_id(R"("2")"), with_id("[3,4]"), with_id("-5")}), 0));
  const auto held = [&](const std::string& id) {
    const Json verdict(why({"--json", "--state-dir", state_, "once", user, id}).output);
    return verdict.text("/held") == "true" ? verdict.text("/key/1") : "no";
  };
  EXPECT_EQ(held("1.0"), "1");
  EXPECT_EQ(held(R"("1")"), "no");
  EXPECT_EQ(held("2"), R"("2")");
  EXPECT_EQ(held("[3,4]"), "[3,4]");
  EXPECT_EQ(held("-5"), "-5");

  set("node.state-dir", state_);
  EXPECT_THAT(why({"once", user, "1"}).output, HasSubstr("never expires"));
  EXPECT_TRUE(exited(why({"once", user}), 2, "has 2 parts, not 1"));
  EXPECT_TRUE(exited(why({"write", "1"}), 2, "only a dedup"));
  EXPECT_TRUE(exited(why({"onse", "1"}), 2, R"(did you mean "once")"));
  EXPECT_TRUE(exited(why({"once", user, "1", "--state-dir", directory_ / "none"}), 1, "no state"));
  EXPECT_FALSE(std::filesystem::exists(directory_ / "none"));
}

TEST_F(OneNode, AKeyExpiresOnItsStepsClock) {
  define_job(R"(
    events: {type: source, topic: JOB-in}
    once: {type: dedup, input: events, key: id, ttl: 1h, clock: event, time: at}
    write: {type: sink, input: once, topic: JOB-out})");
  set("jobs.JOB.shards", "1");
  start({R"({"id":1,"at":"2020-01-01T00:00:00.250Z"})", R"({"id":2,"at":"2020-01-01T00:10:00Z"})"});
  EXPECT_THAT(why({"once", "1"}).output,
              HasSubstr("is held: first seen at 2020-01-01T00:00:00.250Z in event time, and "
                        "expires at 2020-01-01T01:00:00.250Z"));
  pipe_ << R"({"id":3,"at":"2020-01-01T01:05:00Z"})" << '\n' << std::flush;
  node_->run_until("the key expires", [&] {
    return why({"once", "1"}).output.find("is not held") != std::string::npos;
  });
  EXPECT_THAT(why({"once", "2"}).output, HasSubstr("is held"));
}

TEST_F(OneNode, ADeadLetterLimitAllowsItsShareAndNoMore) {
  set("jobs.JOB.dead-letter-limit", "7%");
  Strings lines(7, "bad");
  ASSERT_TRUE(exited(run_lines(lines), 0));
  state_ = directory_ / "other-state";
  lines.emplace_back("bad");
  EXPECT_TRUE(exited(run_lines(lines), 1, "step events turned 8 of its last 8 events"));
  set("jobs.JOB.dead-letter-limit", "0.05");
  EXPECT_TRUE(exited(run_lines(lines), 2, "such as 5%"));
}

TEST_F(OneNode, GraphsShowPortsAndKeepTextAsText) {
  define_job(R"(
    events: {type: source, topic: in}
    end: {type: dedup, input: events, key: id, ttl: 90m}
    write: {type: sink, input: end, topic: out}
    repeats: {type: side-output, input: end.duplicates, file: 'a"<b>'})");
  EXPECT_THAT(command({"graph"}, {}).output,
              AllOf(HasSubstr(R"(j0s1["end<br>dedup: ttl 1h30m"])"), HasSubstr("j0s0 --> j0s1"),
                    HasSubstr(R"(j0s1 -- "duplicates" --> j0s2)"), HasSubstr("a#34;#60;b#62;")));
  EXPECT_THAT(command({"graph"}, {"--format", "DOT"}).output,
              AllOf(HasSubstr(R"(j0s1 -> j0s2 [label="duplicates"])"), HasSubstr(R"(a\"<b>"])")));
}

TEST_F(OneNode, TheExampleAlertsAreValid) {
  EXPECT_NO_THROW(promtool("check rules " + shell_word(WEIR_SOURCE_DIR "/config/alerts.yaml")));
}

}  // namespace
}  // namespace weir::testing
