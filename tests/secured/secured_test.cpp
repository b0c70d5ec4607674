#include <fmt/format.h>

#include <cstring>
#include <deque>

#include "tests/secured/secured_broker.hpp"
#include "tests/support/cluster_test.hpp"
#include "tests/support/command.hpp"

// What docs/security.md promises.

namespace weir::testing {
namespace {

using bench::Settings;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* password = "weir-secret";

constexpr auto on_topic = RD_KAFKA_RESOURCE_TOPIC;
constexpr auto on_group = RD_KAFKA_RESOURCE_GROUP;

/// An unsigned JWT for `user`, by a command that also leaves a line in `runs`.
std::string token_command(const std::string& user, int seconds, const std::string& runs) {
  return fmt::format(
      R"sh(echo >> {}; part() {{ printf %s "$1" | basenc --base64url -w0 | tr -d =; }}; )sh"
      R"sh(echo "$(part '{{"alg":"none"}}').$(part '{{"sub":"{}","exp":'$(($(date +%s) + {}))'}}').")sh",
      shell_word(runs), user, seconds);
}

/// How every such token begins.
constexpr const char* token_start = "eyJhbGciOiJub25lIn0";

Settings tls(Settings more = {}) {
  more.insert({{"security.protocol", "SSL"}, {"ssl.ca.location", tls_file("ca.pem")}});
  return more;
}

Settings sasl(const std::string& mechanism, const std::string& secret = password) {
  return tls({{"security.protocol", "SASL_SSL"},
              {"sasl.mechanism", mechanism},
              {"sasl.username", "weir"},
              {"sasl.password", secret}});
}

Settings certificate(const std::string& cert, const std::string& key) {
  return tls({{"ssl.certificate.location", cert}, {"ssl.key.location", key}});
}

class Secured : public KafkaJobTest {
 protected:
  Secured() {
    define_job(dedup_steps);
    set("jobs.JOB.shards", "2");
    create_topics();
  }

  /// The table in docs/security.md, but for the transactional ids.
  std::vector<Acl> least_acls() const {
    return {{on_topic, in_, RD_KAFKA_ACL_OPERATION_READ},
            {on_topic, out_, RD_KAFKA_ACL_OPERATION_WRITE},
            {on_topic, out_, RD_KAFKA_ACL_OPERATION_DESCRIBE_CONFIGS},
            {on_topic, job_ + ".*", RD_KAFKA_ACL_OPERATION_CREATE},
            {on_topic, job_ + ".*", RD_KAFKA_ACL_OPERATION_READ},
            {on_topic, job_ + ".*", RD_KAFKA_ACL_OPERATION_WRITE},
            {on_topic, job_ + ".*", RD_KAFKA_ACL_OPERATION_DESCRIBE_CONFIGS},
            {on_group, job_, RD_KAFKA_ACL_OPERATION_READ}};
  }

  void connect(Listener listener, const Settings& properties) {
    set("kafka.bootstrap-servers", address_of(listener));
    for (const auto& [name, value] : properties) set("kafka.properties." + name, value);
  }

  void use_tokens(const std::string& user, int seconds = 600) {
    connect(Listener::sasl_over_tls, {{"ssl.ca.location", tls_file("ca.pem")}});
    set("kafka.token-command", token_command(user, seconds, token_runs_));
  }

  void expect_the_job_to_work() {
    allow("weir", least_acls());
    ASSERT_TRUE(process({event(1), event(2), event(1), "{"}));
    EXPECT_EQ(difference_from(events(1, 3)), "");
    EXPECT_THAT(reasons(dead_letters()), ElementsAre("invalid-json"));
  }

  Exit weir(const std::string& command, const Strings& more = {}) const {
    return WeirProcess(command_line(command, more)).wait();
  }

  const std::filesystem::path token_runs_ = directory_ / "token-runs";
};

TEST_F(Secured, Tls) {
  connect(Listener::tls, tls());
  expect_the_job_to_work();
}

TEST_F(Secured, MutualTls) {
  connect(Listener::mutual_tls, certificate(tls_file("weir.pem"), tls_file("weir.key")));
  expect_the_job_to_work();
}

TEST_F(Secured, Plain) {
  connect(Listener::sasl_over_tls, sasl("PLAIN"));
  expect_the_job_to_work();
}

class Scram : public Secured, public ::testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Secured, Scram, ::testing::Values("SCRAM-SHA-256", "SCRAM-SHA-512"));

TEST_P(Scram, WorksOrNamesThePairingAndItsRemedy) {
  connect(Listener::sasl_over_tls, sasl(GetParam()));
  const std::string versions = WeirProcess({"--version"}).wait().output;
  const std::string library = versions.substr(versions.find("librdkafka "));
  if (!is_kafka_4() || strverscmp(library.c_str(), "librdkafka 2.6.1") >= 0)
    return expect_the_job_to_work();
  EXPECT_TRUE(exited(run_to_end(), 1, "Kafka 4 with SCRAM; run weir with librdkafka 2.6.1"));
}

TEST_F(Secured, AllClientsShareOneToken) {
  use_tokens("weir");
  expect_the_job_to_work();
  EXPECT_EQ(read_lines(token_runs_).size(), 1);
}

TEST_F(Secured, ATokenMayComeInAnOAuthResponse) {
  use_tokens("weir");
  set("kafka.token-command",
      fmt::format(R"sh(printf '{{"access_token":"%s","extensions":{{"pool":"a"}}}}' "$({})")sh",
                  token_command("weir", 600, token_runs_)));
  expect_the_job_to_work();
}

TEST_F(Secured, AJobOutlivesItsTokensAndAnOutageOfTheirIssuer) {
  const auto outage = directory_ / "outage";
  use_tokens("weir");
  set("kafka.token-command", fmt::format("[ ! -e {} ] || exit 7; {}", shell_word(outage),
                                         token_command("weir", 4, token_runs_)));
  allow("weir", least_acls());
  WeirProcess node(arguments());
  Broker::send_values(in_, events(0, 10));
  catch_up(node);

  directory_.write("outage", "");
  node.run_until("the last token has expired", [&] {
    return node.log().find("msg=\"kafka.token-command exited with code 7") != std::string::npos;
  });
  Broker::send_values(in_, events(5, 20));
  std::filesystem::remove(outage);
  catch_up(node);
  EXPECT_EQ(difference_from(events(0, 20)), "");
  EXPECT_GT(read_lines(token_runs_).size(), 1);
}

TEST_F(Secured, EachMistakeEndsTheNodeAtOnceWithItsRemedy) {
  const TempDir stranger;
  run_command(script("certs") + " " + shell_word(stranger.path()) + " weir 2>/dev/null");
  const std::string over_sasl = address_of(Listener::sasl_over_tls);
  const std::string over_tls = address_of(Listener::tls);
  const std::string mutual = address_of(Listener::mutual_tls);
  Settings bare_scram = sasl("SCRAM-SHA-256");
  bare_scram["security.protocol"] = "SASL_PLAINTEXT";
  const struct {
    std::string servers;
    Settings properties;
    std::string remedy;
    int code = 1;
  } mistakes[] = {
      {over_tls, {}, "needs TLS; set security.protocol to SSL"},
      {address_of(Listener::open), tls(), "takes no TLS; set security.protocol to PLAINTEXT"},
      {over_sasl, tls(), "needs SASL; set security.protocol to SASL_SSL"},
      {over_tls, sasl("PLAIN"), "takes no SASL; set security.protocol to SSL"},
      {over_tls, tls({{"ssl.ca.location", stranger / "ca.pem"}}), "from the CA in ssl.ca.location"},
      {address_of(Listener::tls, "127.0.0.1"), tls(), "name this host"},
      {mutual, tls(), "needs a client certificate"},
      {mutual, certificate(stranger / "weir.pem", stranger / "weir.key"), "a CA that it trusts"},
      {over_sasl, sasl("PLAIN", "wrong-secret"), "check sasl.username and sasl.password"},
      {over_sasl, sasl("SCRAM-SHA-512", "wrong-secret"), "check sasl.username and sasl.password"},
      {address_of(Listener::plain_without_tls), bare_scram, "PLAIN; set sasl.mechanism"},
      {over_sasl, tls({{"security.protocol", "SASL_SSL"}}), "needs a sasl.mechanism", 2},
      {over_sasl, sasl("OAUTHBEARER"), "needs a kafka.token-command", 2},
      {over_tls, tls({{"ssl.ca.location", stranger / "absent"}}), "ssl.ca.location failed", 2},
      {mutual, certificate(tls_file("weir.pem"), read_file(tls_file("weir.key"))), "PEM text", 2},
  };
  std::deque<WeirProcess> nodes;
  for (const auto& mistake : mistakes) {
    Strings options = {"--set", "kafka.bootstrap-servers=" + mistake.servers};
    for (const auto& [name, value] : mistake.properties)
      options.insert(options.end(), {"--set", fmt::format("kafka.properties.{}={}", name, value)});
    nodes.emplace_back(command_line("run", options));
  }
  for (size_t index = 0; index < nodes.size(); ++index) {
    const Exit exit = nodes[index].wait();
    EXPECT_TRUE(exited(exit, mistakes[index].code, mistakes[index].remedy));
    EXPECT_THAT(exit.log, Not(HasSubstr("cannot reach"))) << "that is the error that waits 30 s";
    EXPECT_THAT(exit.log, Not(HasSubstr("-secret")));
    EXPECT_THAT(exit.log, Not(HasSubstr("PRIVATE KEY")));
  }
}

TEST_F(Secured, AWrongPasswordForProducersAloneIsNamedToo) {
  connect(Listener::sasl_over_tls, sasl("PLAIN"));
  set("kafka.producer.sasl.password", "wrong-secret");
  allow("weir", least_acls());
  EXPECT_TRUE(exited(run_to_end(), 1, "check sasl.username and sasl.password"));
  EXPECT_THAT(weir("check", {"--connect"}).output, HasSubstr("check sasl.username"));
}

TEST_F(Secured, AFaultyTokenCommandIsNamedAndNeverQuoted) {
  use_tokens("weir");
  const std::pair<std::string, std::string> faults[] = {
      {"echo hush; echo hush >&2; exit 3", "kafka.token-command exited with code 3"},
      {"true hush", "must print one token"},
      {"echo Bearer hush", "must print one token"},
      {R"(echo '{"error":"hush"}')", "must print one token"},
      {R"(echo '{"access_token":"a","extensions":{"hush!":"b"}}')",
       "characters that SASL does not allow"},
      {"yes hush", "printed over 64 KiB"},
      {token_command("hush", -60, token_runs_), "an expired token"},
      {"echo hush.hush.hush", "check the token"},
  };
  for (const auto& [command, cause] : faults) {
    set("kafka.token-command", command);
    const Exit exit = run_to_end();
    EXPECT_TRUE(exited(exit, 1, cause));
    EXPECT_THAT(exit.log, Not(HasSubstr("hush")));
  }
}

TEST_F(Secured, NoSecretShowsEvenInDebugLogs) {
  allow("weir", least_acls());
  set("kafka.properties.debug", "all");
  std::string shown;
  const auto look_everywhere = [&] {
    const std::string http = ClusterTest::address(1);
    set("node.http", http);
    WeirProcess node(arguments({"--log-level", "debug"}));
    Broker::send_values(in_, {"{"});
    catch_up(node);
    for (const char* page : {"", "api/status", "metrics"}) {
      run_command(fmt::format("curl -sf --noproxy '*' http://{}/{} >> {}", http, page,
                              shell_word(directory_ / "pages")));
    }
    for (const Exit& exit : {weir("status", {"--json"}), weir("top"), node.stop(SIGTERM)}) {
      EXPECT_EQ(exit.code, 0);
      shown += exit.output + exit.log;
    }
  };
  connect(Listener::sasl_over_tls, sasl("PLAIN"));
  look_everywhere();
  use_tokens("weir");
  set("kafka.properties.sasl.mechanism", "OAUTHBEARER");
  look_everywhere();

  shown += read_file(directory_ / "pages");
  for (const std::string& letter : broker_.read_values(dead_letter_topic_)) shown += letter;
  for (const char* sign : {"SASL", "weir_running", "invalid-json"})
    EXPECT_NE(shown.find(sign), std::string::npos) << sign;
  for (const char* secret : {password, token_start, "basenc"})
    EXPECT_EQ(shown.find(secret), std::string::npos) << secret;
}

class Acls : public Secured {
 protected:
  Acls() { connect(Listener::sasl_over_tls, sasl("PLAIN")); }

  /// As a user who has nothing yet.
  void become(const std::string& user) {
    use_tokens(user);
    set("kafka.properties.sasl.mechanism", "OAUTHBEARER");
  }
};

TEST_F(Acls, TheLeastSetIsEnoughForEveryCommand) {
  become("exact");
  allow_transactions("exact", {job_ + "@"});
  allow("exact", least_acls());
  EXPECT_TRUE(exited(weir("check", {"--connect"}), 0));
  ASSERT_TRUE(process({event(1), event(1), "{"}));
  EXPECT_TRUE(exited(weir("check", {"--connect"}), 0));
  EXPECT_THAT(weir("status").output, HasSubstr("stopped, lag 0"));
  EXPECT_THAT(weir("replay").output, HasSubstr("1 dead letter(s) sent"));
  EXPECT_TRUE(exited(weir("upgrade", {"--yes"}), 0));
  EXPECT_TRUE(exited(weir("reset", {"--to", "earliest", "--yes"}), 0));
  Strings import = command_line("import", {"once", "--file", directory_.write("old", event(2))});
  import.insert(import.begin(), "state");
  EXPECT_TRUE(exited(WeirProcess(import).wait(), 0));
  std::filesystem::remove_all(state_);
  ASSERT_TRUE(process(events(1, 4)));
  EXPECT_EQ(difference_from({event(1), event(3)}), "");
}

TEST_F(Acls, ALaterStageNeedsItsGroupAndTransactionalIds) {
  set("jobs.JOB.steps.again.type", "dedup");
  for (const auto& [option, value] : Settings{{"input", "once"}, {"key", "id % 2"}, {"ttl", "1h"}})
    set("jobs.JOB.steps.again." + option, value);
  set("jobs.JOB.steps.write.input", "again");
  become("stages");
  allow_transactions("stages", {job_ + "@", job_ + "."});
  allow("stages", least_acls());
  allow("stages", {{on_group, job_ + ".*", RD_KAFKA_ACL_OPERATION_READ}});
  ASSERT_TRUE(process(events(0, 10)));
  EXPECT_EQ(broker_.read_values(out_).size(), 2);
}

TEST_F(Acls, TheTransactionalIdIsNeeded) {
  become("no-transactions");
  allow("no-transactions", least_acls());
  EXPECT_TRUE(exited(run_to_end(), 1, "grant Write on the job's transactional ids"));
}

class EachAcl : public Acls, public ::testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Acls, EachAcl, ::testing::Range(0, 8));

TEST_P(EachAcl, IsNeededAndItsLackIsNamedAndLosesNothing) {
  std::vector<Acl> acls = least_acls();
  const Acl lacking = acls.at(GetParam());
  acls.erase(acls.begin() + GetParam());
  allow("weir", acls);
  Broker::send_values(in_, {event(1), event(1)});
  const Exit exit = run_to_end();
  EXPECT_TRUE(exited(exit, 1, "docs/security.md"));
  EXPECT_THAT(exit.log.substr(exit.log.rfind("weir: job " + job_) + job_.size()),
              HasSubstr(lacking.type == on_group ? "group"
                                                 : lacking.name.substr(0, lacking.name.find('*'))));

  allow("weir", {lacking});
  ASSERT_TRUE(process({}));
  EXPECT_EQ(difference_from({event(1)}), "");
}

TEST_F(Acls, StatusDoesNotTakeAHiddenGroupForAStoppedOne) {
  std::vector<Acl> acls = least_acls();
  acls.pop_back();
  allow("weir", acls);
  EXPECT_TRUE(exited(weir("status"), 1, "grant Read on the job's group"));
}

TEST_F(Acls, ATargetThatIsDeniedDiffersFromOneThatIsMissing) {
  define_job(R"(
    events: {type: source, topic: JOB-in}
    write: {type: sink, input: events, topic-from: to, allow: JOB-*})");
  set("jobs.JOB.shards", "1");
  const std::string hidden = job_ + "-hidden";
  const std::string read_only = job_ + "-read-only";
  const std::string missing = job_ + "-missing";
  for (const std::string& topic : {hidden, read_only}) broker_.create_topic(topic);
  allow("weir", least_acls());
  allow("weir", {{on_topic, read_only, RD_KAFKA_ACL_OPERATION_READ},
                 {on_topic, read_only, RD_KAFKA_ACL_OPERATION_DESCRIBE_CONFIGS},
                 {on_topic, missing, RD_KAFKA_ACL_OPERATION_ALL}});
  const auto to = [](const std::string& topic) { return fmt::format(R"({{"to":"{}"}})", topic); };
  ASSERT_TRUE(process({to(hidden), to(out_), to(read_only), to(missing)}));
  EXPECT_EQ(difference_from({to(out_)}), "");
  EXPECT_THAT(reasons(dead_letters()),
              ElementsAre("topic-denied", "topic-denied", "topic-missing"));
  EXPECT_EQ(broker_.partition_count(missing), 0);

  allow("weir", {{on_topic, hidden, RD_KAFKA_ACL_OPERATION_ALL}});
  ASSERT_TRUE(exited(weir("replay"), 0));
  ASSERT_TRUE(process({}));
  EXPECT_THAT(broker_.read_values(hidden), ElementsAre(to(hidden)));
}

}  // namespace
}  // namespace weir::testing
