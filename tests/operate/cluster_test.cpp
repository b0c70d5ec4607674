#include "tests/support/cluster_test.hpp"

#include "tests/operate/tools.hpp"
#include "tests/support/command.hpp"

namespace weir::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* markup = "<img src=x onerror=alert(1)><script>alert(2)</script>";
constexpr const char* markup_as_text = "&lt;img src=x onerror=alert(1)&gt;&lt;script&gt;";

class TwoNodes : public ClusterTest {
 protected:
  TwoNodes() {
    define_job(R"(
      events: {type: source, topic: JOB-in}
      wanted: {type: filter, input: events, where: 'kind != "odd"'}
      once: {type: dedup, input: wanted, key: id, ttl: 7d, count-by: kind}
      write: {type: sink, input: once, topic: JOB-out}
      odd: {type: side-output, input: wanted.rejected, topic: JOB-odd})");
    set("kafka.properties.sasl.password", "a-secret-password");
    create_topics(2);
    broker_.create_topic(job_ + "-odd", 1);
  }

  void start_both() {
    for (const int number : {1, 2}) start(number, {"--set", "node.http=" + http_address(number)});
    run_until("each node sees the other at work", [&] {
      return std::ranges::all_of(std::array{1, 2}, [&](int number) {
        const HttpReply reply = get(http_address(number), "/api/status");
        if (reply.status != 200) return false;
        const Json job(Json(reply.body).text("/jobs/" + job_));
        return job.string("/state") == "running" && job.has("/nodes/1") && job.has("/shards/3") &&
               job.text("/lag") == "0";
      });
    });
  }

  static std::string both_metrics() {
    return get(http_address(1), "/metrics").body + get(http_address(2), "/metrics").body;
  }

  Exit state(const std::string& verb, const Strings& more) const {
    Strings all = command_line(verb, more);
    all.insert(all.begin(), "state");
    return WeirProcess(all).wait();
  }

  Json key_call(const std::string& verb, int node, const std::string& key) const {
    const Exit exit = state(verb, {"once", key, "--json", "--node", http_address(node)});
    EXPECT_TRUE(exited(exit, 0));
    return Json(exit.output);
  }

  void expect_metrics() {
    run_until("keys are measured", [] { return metric(both_metrics(), "weir_shard_keys") == 41; });
    const std::string metrics = both_metrics();
    EXPECT_EQ(metric(metrics, "weir_events_in_total", R"(step="events")"), 53);
    EXPECT_EQ(metric(metrics, "weir_events_out_total", R"(step="once",port="duplicates")"), 10);
    EXPECT_EQ(metric(metrics, "weir_events_by_value_total", R"(port="out",value="null")"), 40);
    EXPECT_EQ(metric(metrics, "weir_events_by_value_total", R"(value="a\"b\\c\nd")"), 1);
    EXPECT_EQ(metric(metrics, "weir_end_to_end_latency_seconds_count"), 53);
    EXPECT_GT(metric(metrics, "weir_commit_duration_seconds_count"), 0);
    EXPECT_GE(metric(metrics, "weir_restores_total"), 2);
    EXPECT_THAT(metrics, HasSubstr(R"(topic=")" + in_ + R"(",partition="1"} 0)"));
    promtool("check metrics <" +
             shell_word(directory_.write("metrics", get(http_address(1), "/metrics").body)));
  }

  void expect_whole_job_from(int node) {
    EXPECT_EQ(get(http_address(node), "/readyz").status, 200);
    const std::string reply = get(http_address(node), "/api/status").body;
    EXPECT_THAT(reply, Not(HasSubstr("a-secret-password")));
    const Json job(Json(reply).text("/jobs/" + job_));
    EXPECT_EQ(job.text("/totals"),
              R"({"dead-letters":1,"duplicates":10,"judged":51,"read":53,"written":42})");
    EXPECT_EQ(job.integer("/shards/3/lag"), 0);
    EXPECT_EQ(job.string("/dead-letters/0/value"), markup);

    EXPECT_THAT(WeirProcess({"top", "--node", http_address(node)}).wait().output,
                AllOf(HasSubstr(job_ + ": running, lag 0"), HasSubstr(address(1)),
                      HasSubstr(address(2)), ContainsRegex("once +dedup +[0-9.]+ +[0-9.]+ +51 "),
                      HasSubstr("last dead letter: invalid-json at events")));
    EXPECT_THAT(weir("status", {"--node", http_address(node)}).output,
                AllOf(HasSubstr("side output odd: 1 events"), HasSubstr(markup)));
  }

  void expect_dashboard() {
    const std::string page = rendered("http://" + http_address(1) + "/?step=once&key=7");
    EXPECT_THAT(page, AllOf(HasSubstr("<code>" + std::string(markup_as_text)),
                            HasSubstr(R"("note":")" + std::string(markup_as_text)),
                            Not(HasSubstr("<img")), Not(HasSubstr("<script>"))));
    EXPECT_THAT(page, AllOf(HasSubstr(">duplicates 10<"), HasSubstr(">rejected "),
                            HasSubstr(address(2)), HasSubstr("it is held: first seen at 20")));
  }
};

TEST_F(TwoNodes, EitherNodeShowsTheWholeJob) {
  start_both();
  WeirProcess tap({"tap", "once.duplicates", "--count", "10", "--node", http_address(2)});
  tap.run_until("the tap is open", [&] { return tap.log().starts_with("Tapping"); });
  spread(events(0, 40));
  spread(events(0, 10));
  spread({markup, R"({"kind":"odd","note":")" + std::string(markup) + "\"}",
          R"({"id":"x","kind":"a\"b\\c\nd"})"});
  catch_up();

  const Exit tapped = tap.wait();
  EXPECT_TRUE(exited(tapped, 0));
  for (const std::string& value : events(0, 10))
    EXPECT_THAT(tapped.output, HasSubstr(R"("value":)" + value + "}\n"));
  expect_metrics();
  for (const int number : {1, 2}) expect_whole_job_from(number);
  expect_dashboard();

  node(2).signal(SIGSTOP);
  EXPECT_THAT(get(http_address(1), "/api/status").body, HasSubstr(R"("state":"unreachable")"));
}

TEST_F(TwoNodes, WhyAnswersOnAnyNodeAndForgetOutlivesEveryDisk) {
  start_both();
  spread(events(0, 16));
  catch_up();
  std::set<int64_t> shards;
  for (int id = 0; id < 16; ++id) {
    const Json here = key_call("why", 1, std::to_string(id));
    EXPECT_EQ(here.text("/held"), "true");
    EXPECT_EQ(here.text(""), key_call("why", 2, std::to_string(id)).text(""));
    shards.insert(here.integer("/shard"));
  }
  EXPECT_EQ(shards.size(), 4);
  EXPECT_EQ(key_call("why", 1, R"("7")").text("/held"), "false");

  for (int id = 0; id < 6; ++id)
    EXPECT_EQ(key_call("forget", 1, std::to_string(id)).text("/forgotten"), "true");
  stop_nodes(SIGKILL);
  for (const char* name : {"state-1", "state-2"}) std::filesystem::remove_all(directory_ / name);
  spread(events(0, 16));
  EXPECT_TRUE(exited(start(1, {"--until-end"}).wait(), 0));
  Strings expected = events(0, 16);
  std::ranges::copy(events(0, 6), std::back_inserter(expected));
  EXPECT_EQ(difference_from(expected), "");

  const Exit stopped = state("why", {"once", "11", "--state-dir", directory_ / "state-1"});
  EXPECT_THAT(stopped.output, ContainsRegex("^11, in shard . of once, is held: first seen at"));
  EXPECT_TRUE(exited(state("forget", {"once", "11", "--node", http_address(1)}), 1, "no node"));
}

TEST_F(TwoNodes, ADeadLetterLimitHaltsABadDeployWithNothingLost) {
  spread(events(0, 200));
  const Strings bad = {"--set", expand("jobs.JOB.dead-letter-limit=5%"), "--set",
                       expand("jobs.JOB.steps.write.key=id.size()")};
  start(1, bad);
  start(2, bad);
  for (const int number : {1, 2})
    EXPECT_TRUE(
        exited(node(number).wait(), 1, "over the dead-letter-limit of 5% (expression-failed"));

  EXPECT_TRUE(exited(start(1, {"--until-end"}).wait(), 0));
  EXPECT_EQ(difference_from(events(0, 200)), "");
  EXPECT_THAT(dead_letters(), ::testing::IsEmpty());
}

}  // namespace
}  // namespace weir::testing
