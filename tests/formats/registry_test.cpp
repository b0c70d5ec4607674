#include <unistd.h>

#include <atomic>
#include <thread>

#include <fmt/format.h>
#include <httplib.h>

#include "tests/support/cluster_test.hpp"
#include "tests/support/command.hpp"

namespace weir::testing {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

/// A real registry, for as long as this lives.
class RealRegistry {
 public:
  RealRegistry() { run_command(command_ + " up >" + shell_word(directory_ / "url")); }
  ~RealRegistry() { EXPECT_NO_THROW(run_command(command_ + " down")); }

  std::string url() const { return read_lines(directory_ / "url").at(0); }

 private:
  TempDir directory_;
  std::string command_ =
      fmt::format("REGISTRY_DIR={} REGISTRY_PORT={} {}", shell_word(directory_.path()),
                  20'000 + getpid() % 10'000, script("registry"));
};

using Registry = KafkaJobTest;

TEST_F(Registry, ConfluentsClientReadsWhatWeirMadeOfItsRecords) {
  const RealRegistry registry;
  const auto client = [&](const std::string& action) {
    run_command(fmt::format(
        "{} {} {} {} {} >{}", shell_word(WEIR_SOURCE_DIR "/tests/formats/confluent-client"), action,
        Broker::address(), registry.url(), job_, shell_word(directory_ / "read")));
    return read_lines(directory_ / "read");
  };
  for (const char* topic : {"-avro", "-protobuf", "-to-avro", "-to-protobuf", "-out"})
    broker_.create_topic(job_ + topic, 1);
  client("write");
  const Strings untouched = broker_.read_values(job_ + "-avro");
  Broker::send_values(job_ + "-avro", {"\0\0\1\0\0\2"s, untouched[1].substr(0, 9), "{}",
                                       broker_.read_values(job_ + "-protobuf")[0]});

  set("kafka.schema-registry.url", registry.url());
  define_job(R"(
  avro: {type: source, topic: JOB-avro, format: avro, key-format: avro}
  protobuf: {type: source, topic: JOB-protobuf, format: protobuf}
  marked: {type: map, input: [avro, protobuf], keep: true, fields: {id: id * 10}}
  to-avro: {type: sink, input: marked, topic: JOB-to-avro, format: avro, key-format: avro}
  to-protobuf:
    {type: sink, input: marked, topic: JOB-to-protobuf, format: protobuf, message: Order, key-format: string}
  copy: {type: sink, input: avro, topic: JOB-out})");
  ASSERT_TRUE(exited(run_to_end(), 0));

  EXPECT_EQ(broker_.read_values(out_), untouched);
  EXPECT_THAT(reasons(dead_letters()),
              ElementsAre("unknown-schema", "invalid-avro", "invalid-avro", "invalid-schema"));
  const std::string paid = R"("state": "PAID", "note": "\u00e9", "at": )";
  const std::string rest = R"(, "tags": ["a", "b"], "buyer": {"name": "Ann"}})";
  const std::string in_avro = paid + R"("2024-01-01 12:00:00.000250+00:00", "total": )";
  const std::string in_protobuf = paid + R"("2024-01-01T12:00:00.000250Z", "total": )";
  const std::string third_in_avro = R"(k3 {"id": 30, )" + in_avro + R"("0.25")" + rest;
  const std::string third_in_protobuf = R"(k3 {"id": "30", )" + in_protobuf + "0.25" + rest;
  EXPECT_THAT(
      client("read"),
      UnorderedElementsAre(
          R"(k1 {"id": 10, "state": "NEW", "note": null, )"
          R"("at": "1970-01-01 00:00:00.001500+00:00", "total": "-0.01", "tags": [], )"
          R"("buyer": null})",
          R"(k2 {"id": 20, )" + in_avro + R"("-12.50")" + rest, third_in_avro, third_in_avro,
          R"(k1 {"id": "10"})", R"(k2 {"id": "20", )" + in_protobuf + "-12.5" + rest,
          third_in_protobuf, third_in_protobuf));
}

/// Serves one schema, as id 1 and under every subject but those with "absent" in their name. It
/// can fail in ways that a real registry cannot be made to.
class FakeRegistry {
 public:
  static constexpr int silence = 0;

  explicit FakeRegistry(
      std::unique_ptr<httplib::Server> server = std::make_unique<httplib::Server>())
      : server_(std::move(server)), port_(server_->bind_to_any_port("127.0.0.1")) {
    server_->Get(".*", [this](const auto& request, auto& response) { answer(request, response); });
    thread_ = std::jthread([this] { server_->listen_after_bind(); });
    while (!server_->is_running()) std::this_thread::yield();
  }
  ~FakeRegistry() {
    set_status(200);
    server_->stop();
  }

  std::string url(const std::string& scheme = "http") const {
    return fmt::format("{}://127.0.0.1:{}", scheme, port_);
  }
  void set_status(int status) {
    status_ = status;
    status_.notify_all();
  }
  /// Denies having any schema, for this many answers.
  void lag_for(int answers) { lag_ = answers; }

 private:
  void answer(const httplib::Request& request, httplib::Response& response) {
    status_.wait(silence);
    const std::string authorization = request.get_header_value("Authorization");
    const bool is_known =
        authorization == "Basic YW5uOnNlY3JldA==" || authorization == "Bearer secret";
    response.status = is_known ? status_.load() : 401;
    if (response.status != 200) {
      response.body = R"({"error_code":404,"message":")" + authorization + "\"}";
    } else if (--lag_ < 0 && (request.path == "/schemas/ids/1" ||
                              (request.path.starts_with("/subjects/") &&
                               request.path.find("absent") == std::string::npos))) {
      response.body = R"({"id":1,"schema":"{\"type\":\"record\",\"name\":\"R\",)"
                      R"(\"fields\":[{\"name\":\"id\",\"type\":\"int\"}]}"})";
    } else if (request.path == "/schemas/ids/77") {
      response.body = R"({"schema":"{\"type\":\"record\",\"name\":\"R\",\"fields\":[)"
                      R"({\"name\":\"id\",\"type\":\"int\"},)"
                      R"({\"name\":\"text\",\"type\":\"string\"}]}"})";
    } else {
      response.status = 404;
      response.body = R"({"error_code":40403})";
    }
  }

  std::unique_ptr<httplib::Server> server_;
  int port_;
  std::atomic<int> status_ = 200;
  std::atomic<int> lag_ = 0;
  std::jthread thread_;
};

/// Of an id below 64.
std::string framed(int id) {
  return "\0\0\0\0\1"s + static_cast<char>(id * 2);
}

class RegistryFaults : public ClusterTest {
 protected:
  RegistryFaults() {
    set("kafka.schema-registry.url", registry_.url());
    set("kafka.schema-registry.username", "ann");
    set("kafka.schema-registry.password", "secret");
  }

  FakeRegistry registry_;
};

TEST_F(RegistryFaults, ASourceWaitsAndSaysSoAndCanBeStopped) {
  create_topics();
  define_job(dedup_steps);
  set("jobs.JOB.steps.events.format", "avro");
  Broker::send_values(in_, {framed(1), framed(1), framed(2)});

  registry_.set_status(FakeRegistry::silence);
  start(1);
  run_until_logged(1, "waiting for the schema registry: it has not yet answered for schema 1");
  stop_nodes();

  // This 404 is a proxy's, and so says nothing of the schema.
  registry_.set_status(404);
  start(1);
  run_until_logged(1, "answers with HTTP status 404");
  EXPECT_EQ(broker_.written(out_), 0);
  registry_.set_status(200);
  catch_up();
  EXPECT_THAT(node(1).log(), Not(::testing::ContainsRegex("secret|YW5u")));
  stop_nodes();
  EXPECT_EQ(difference_from({framed(1), framed(2)}), "");
  EXPECT_THAT(dead_letters(), IsEmpty());
}

TEST_F(RegistryFaults, AReplicaThatLagsMakesNoDeadLetter) {
  create_topics();
  define_job(dedup_steps);
  set("jobs.JOB.steps.events.format", "avro");
  registry_.lag_for(4);
  Broker::send_values(in_, {framed(1), framed(1)});
  EXPECT_TRUE(exited(run_to_end(), 0, "the registry has no schema 1; asking again"));

  FakeRegistry stuck;
  stuck.lag_for(INT_MAX);
  set("kafka.schema-registry.url", stuck.url() + "," + registry_.url());
  Broker::send_values(in_, {framed(2)});
  EXPECT_TRUE(exited(run_to_end(), 0, "asking again"));
  EXPECT_EQ(difference_from({framed(1), framed(2)}), "");
  EXPECT_THAT(dead_letters(), IsEmpty());
}

TEST_F(RegistryFaults, ASinkWaitsForTheRegistryButHaltsWithNoSubject) {
  create_topics();
  define_job(copy_steps);
  set("jobs.JOB.steps.write.format", "avro");
  Broker::send_values(in_, events(1, 3));
  registry_.set_status(503);
  start(1);
  run_until_logged(1, "waiting for the schema registry");
  registry_.set_status(200);
  catch_up();
  stop_nodes();
  EXPECT_EQ(difference_from({framed(1), framed(2)}), "");

  set("jobs.JOB.steps.write.subject", "absent");
  Broker::send_values(in_, {event(3)});
  EXPECT_TRUE(exited(run_to_end(), 1, "the registry has no subject"));
  EXPECT_THAT(weir("check", {"--connect"}).output,
              HasSubstr("FAILED   step write: the registry has no subject"));
  EXPECT_THAT(dead_letters(), IsEmpty());
}

TEST_F(RegistryFaults, AJoinWaitsToReadTheEventsThatItHolds) {
  create_topics();
  define_job(R"(
  events: {type: source, topic: JOB-in, format: avro}
  others: {type: source, topic: JOB-others}
  pair: {type: join, kind: nearest, left: events, right: others, key: id, time: id, wait: 1ms, ttl: 1d}
  write: {type: sink, input: pair, topic: JOB-out})");
  broker_.create_topic(job_ + "-others", 1);
  // Only a small event is held with its JSON, and so needs no schema to be paired.
  const std::string text(600, 'x');
  ASSERT_TRUE(process({framed(1), "\0\0\0\0\x4d\4\xb0\x09"s + text}));

  registry_.set_status(500);
  Broker::send_values(job_ + "-others", {event(1)});
  start(1);
  run_until("one pair is written", [&] { return !broker_.read_values(out_).empty(); });
  Broker::send_values(job_ + "-others", {event(2)});
  run_until_logged(1, "waiting for the schema registry");
  registry_.set_status(200);
  run_until("both pairs are written", [&] { return broker_.read_values(out_).size() >= 2; });
  stop_nodes();
  EXPECT_EQ(
      difference_from({R"({"left":{"id":1},"right":{"id":1},"diff":0})",
                       R"({"left":{"id":2,"text":")" + text + R"("},"right":{"id":2},"diff":0})"}),
      "");
  EXPECT_THAT(dead_letters(), IsEmpty());
}

TEST_F(RegistryFaults, EventsAndKeysCrossNodes) {
  create_topics(4);
  define_job(R"(
  events: {type: source, topic: JOB-in, format: avro, key-format: avro}
  once: {type: dedup, input: events, key: id, ttl: 7d}
  sum: {type: map, input: once, keep: true, fields: {id: id + kafka.key.id}}
  write: {type: sink, input: sum, topic: JOB-out, format: avro})");
  start_nodes(2);
  // A wait for each of these would outlast the test.
  constexpr int unknown_ids = 100;
  Records records;
  for (char id = 0; id < unknown_ids; ++id) records.push_back({.value = "\0abc"s + id + '\0'});
  Strings expected;
  for (int id = 0; id < 50; ++id) {
    for (int partition = 0; partition < 4; ++partition)
      records.push_back({.value = framed(id), .key = framed(10), .partition = partition});
    expected.push_back(framed(id + 10));
  }
  Broker::send(in_, records);
  catch_up();
  stop_nodes();
  EXPECT_EQ(difference_from(expected), "");
  EXPECT_EQ(reasons(dead_letters()), Strings(unknown_ids, "unknown-schema"));
}

TEST_F(RegistryFaults, TlsChecksBothSidesAndASecondUrlTakesOver) {
  const auto make_certificate = [&](const std::string& name) {
    const std::string path = directory_ / name;
    run_command(fmt::format(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN={} -addext "
        "subjectAltName=IP:127.0.0.1 -keyout {} -out {} 2>/dev/null",
        name, shell_word(path + ".key"), shell_word(path + ".pem")));
    return std::pair(path + ".pem", path + ".key");
  };
  const auto [server, server_key] = make_certificate("server");
  const auto [client, client_key] = make_certificate("client");
  const FakeRegistry secure(
      std::make_unique<httplib::SSLServer>(server.c_str(), server_key.c_str(), client.c_str()));
  create_topics();
  define_job(copy_steps);
  set("jobs.JOB.steps.write.format", "avro");
  Broker::send_values(in_, {event(1)});
  set("kafka.schema-registry.url", "https://127.0.0.1:1," + secure.url("https"));
  set("kafka.schema-registry.username", "");
  set("kafka.schema-registry.password", "");
  set("kafka.schema-registry.token", "secret");
  set("kafka.schema-registry.tls.cert", client);
  set("kafka.schema-registry.tls.key", client_key);

  start(1);
  run_until_logged(1, "has a certificate that is not trusted");
  EXPECT_THAT(node(1).log(), HasSubstr("127.0.0.1:1 takes no connection"));
  stop_nodes();
  set("kafka.schema-registry.tls.ca", server);
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_EQ(difference_from({framed(1)}), "");
}

}  // namespace
}  // namespace weir::testing
