#include "tests/support/cluster_test.hpp"

#include <algorithm>
#include <cstdio>
#include <thread>

#include "bench/kafka/producer.hpp"
#include "tests/support/command.hpp"
#include "tests/support/wait.hpp"

// Several nodes on one job: sharing it, securing it, and looking at it.

namespace weir::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

class Cluster : public ClusterTest {
 protected:
  Cluster() { define_job(dedup_steps); }

  bool has_run(int number) { return node(number).log().find("msg=\"running") != std::string::npos; }
};

/// One member of each element of a status list, as JSON.
Strings column(const Json& status, const std::string& list, const std::string& member) {
  Strings all;
  const auto element = [&] { return "/" + list + "/" + std::to_string(all.size()); };
  while (status.has(element())) all.push_back(status.text(element() + "/" + member));
  return all;
}

std::string in_quotes(const std::string& text) {
  return '"' + text + '"';
}

TEST_F(Cluster, AKeyPassesOnceWhicheverNodeReadsItAndAfterPartitionsAreAdded) {
  create_topics(4);
  set("kafka.consumer.topic.metadata.refresh.interval.ms", "500");
  start_nodes(2);
  ASSERT_THAT(column(status(), "nodes", "inputs"),
              UnorderedElementsAre(HasSubstr(in_ + "/0"), HasSubstr(in_ + "/3")));
  Broker::send(in_, {{.value = event(1), .partition = 0}, {.value = event(1), .partition = 3}});
  catch_up();

  broker_.grow_topic(in_, 6);
  spread(Strings(6, event(1)));
  catch_up();
  EXPECT_THAT(broker_.read_values(out_), ElementsAre(event(1)));
  stop_nodes();
}

TEST_F(Cluster, HeadersKeyAndTimestampSurviveTheHopBetweenNodes) {
  define_job(R"(
    events: {type: source, topic: JOB-in}
    by-size: {type: split, input: events, routes: {small: id < 50, large: id >= 50}}
    once: {type: dedup, input: [by-size.small, by-size.large], key: id, ttl: 7d}
    write: {type: sink, input: once, topic: JOB-out})");
  create_topics();
  start_nodes(2);

  // One node reads them all, and the keys fall on the shards of both.
  const int64_t an_hour_ago = (std::chrono::system_clock::now() - 1h).time_since_epoch() / 1ms;
  const std::string binary("\0\xff\x80\n", 4);
  std::map<std::string, Record> sent;
  Records records;
  for (int id = 0; id < 100; ++id) {
    const std::vector<bench::Bytes> keys = {binary + std::to_string(id), "", std::nullopt};
    records.push_back(
        {.value = event(id),
         .key = keys[id % keys.size()],
         .headers = {{"t", "1"}, {"t", "2"}, {"bytes", binary}, {"null", {}}, {"empty", ""}},
         .timestamp = an_hour_ago + id});
    sent[event(id)] = records.back();
  }
  Broker::send(in_, records);
  catch_up();

  ASSERT_EQ(difference_from(events(0, 100)), "");
  for (const Record& output : broker_.read(out_)) {
    const Record& input = sent.at(*output.value);
    EXPECT_EQ(std::tie(output.key, output.headers, output.timestamp),
              std::tie(input.key, input.headers, input.timestamp));
  }
}

TEST_F(Cluster, ARestoreLongerThanThePollLimitKeepsMembershipAndShowsProgress) {
  create_topics(2);
  ASSERT_TRUE(process(events(0, 100)));
  // No restore of shard 0 can read past this transaction.
  bench::Producer obstacle(Broker::address(), changelog_, unique_name());
  obstacle.begin();
  obstacle.send({.value = "never committed", .key = "obstacle"});
  obstacle.flush();

  set("kafka.consumer.max.poll.interval.ms", "2000");
  start(1);
  start(2);
  run_until("both are in the group", [&] { return broker_.is_stable(job_, 2); });
  const auto twice_the_limit = std::chrono::steady_clock::now() + 4s;
  while (std::chrono::steady_clock::now() < twice_the_limit) {
    ASSERT_TRUE(broker_.is_stable(job_, 2));
    std::this_thread::sleep_for(20ms);
  }
  run_until_logged(1, "restoring: ");
  const Json restoring = status();
  EXPECT_EQ(restoring.string("/state"), "restoring");
  EXPECT_EQ(restoring.string("/shards/0/state"), "restoring");

  obstacle.abort();
  spread(events(0, 200));
  catch_up();
  EXPECT_EQ(difference_from(events(0, 200)), "");
}

struct Restore {
  int shards = 0;
  int from_local_store = 0;
  size_t bytes = 0;
};

Restore last_restore(const std::string& log) {
  const std::string line = log.substr(log.rfind("restored "));
  const auto number_after = [&](const std::string& text) {
    return std::stoi(line.substr(line.find(text) + text.size()));
  };
  return {number_after("restored "), number_after("shards ("),
          static_cast<size_t>(number_after("records, "))};
}

TEST_F(Cluster, AfterAKillAnIntactDiskReplaysOnlyTheTail) {
  create_topics(2);
  start_nodes(2);
  spread(events(0, 50'000));
  catch_up();

  const auto restart = [&] {
    start(2);
    run_until_logged(2, "running 2 of 4 shards");
    return last_restore(node(2).log());
  };
  node(2).stop(SIGKILL);
  const Restore tail = restart();
  node(2).stop(SIGTERM);
  fs::remove_all(directory_ / "state-2");
  const Restore full = restart();
  EXPECT_EQ(tail.from_local_store, tail.shards);
  EXPECT_EQ(full.from_local_store, 0);
  EXPECT_LT(tail.bytes, full.bytes / 10);

  spread(events(0, 50'100));
  catch_up();
  EXPECT_EQ(difference_from(events(0, 50'100)), "");
}

TEST_F(Cluster, NodesWithNoInputOrWithNothingStandReady) {
  create_topics();
  set("jobs.JOB.shards", "2");
  start_nodes(3);
  const Json before = status();
  EXPECT_THAT(column(before, "nodes", "shards"), UnorderedElementsAre("[0]", "[1]", "[]"));
  EXPECT_THAT(column(before, "nodes", "inputs"), UnorderedElementsAre(HasSubstr(in_), "[]", "[]"));
  spread(events(0, 100));
  catch_up();

  EXPECT_TRUE(exited(node(1).stop(SIGTERM), 0));
  EXPECT_TRUE(exited(node(2).stop(SIGTERM), 0));
  spread(events(0, 200));
  KafkaJobTest::catch_up(node(3));
  EXPECT_EQ(difference_from(events(0, 200)), "");
}

TEST_F(Cluster, TwoNodesWithOneAddressCorruptNothing) {
  create_topics(2);
  start_nodes(1);
  // They fence each other, so either may stall or give up while both are there.
  start(2, {"--set", "cluster.advertise=" + address(1)});
  int sent = 0;
  for (; sent < 2000; sent += 100) {
    spread(events(sent / 2, sent + 100));
    std::this_thread::sleep_for(100ms);
  }
  node(1).stop(SIGTERM);
  node(2).stop(SIGTERM);

  EXPECT_TRUE(exited(start(1, {"--until-end"}).wait(), 0));
  EXPECT_EQ(difference_from(events(0, sent)), "");
}

TEST_F(Cluster, ANewcomerWithALiveNodesAddressGivesUp) {
  create_topics(2);
  start_nodes(1);
  EXPECT_TRUE(exited(start(2, {"--set", "cluster.advertise=" + address(1)}).wait(), 2,
                     "two nodes advertise " + address(1)));
  spread(events(0, 100));
  KafkaJobTest::catch_up(node(1));
  EXPECT_EQ(difference_from(events(0, 100)), "");
}

TEST_F(Cluster, ANodeThatDiedWhileJoiningIsNotItsSuccessorsTwin) {
  create_topics(2);
  set("kafka.consumer.session.timeout.ms", "5000");
  start_nodes(1);
  // This holds the rebalance open, so that both lives of node 2 are in the next generation.
  node(1).signal(SIGSTOP);
  for (const int members : {2, 3}) {
    start(2);
    run_until("node 2 joins", [&] { return broker_.member_count(job_) >= members || has_run(2); });
    if (members == 2) node(2).stop(SIGKILL);
  }
  node(1).signal(SIGCONT);

  run_until("node 2 runs", [&] { return has_run(2); });
  spread(events(0, 100));
  catch_up();
  EXPECT_EQ(difference_from(events(0, 100)), "");
}

TEST_F(Cluster, AStoreFromAnotherJobIsNotTrusted) {
  create_topics();
  ASSERT_TRUE(process(events(0, 100)));
  const fs::path foreign_store = std::exchange(state_, directory_ / "own");

  // The same name in another group is another job. Its changelog grows the longer of the two.
  set("jobs.JOB.group-id", job_ + "-other");
  set("jobs.JOB.start", "latest");
  ASSERT_TRUE(process({}));
  ASSERT_TRUE(process(events(100, 150)));
  ASSERT_TRUE(process(events(150, 200)));

  state_ = foreign_store;
  ASSERT_TRUE(process(events(0, 200)));
  Strings expected = events(0, 200);
  std::ranges::copy(events(0, 100), std::back_inserter(expected));
  EXPECT_EQ(difference_from(expected), "");
}

TEST_F(Cluster, AnIdleTransactionalInputMayExpireAltogether) {
  create_topics();
  start_nodes(2);
  bench::Producer producer(Broker::address(), in_, unique_name());
  producer.begin();
  producer.send({.value = event(1)});
  producer.commit();
  wait_until("the marker is written", [&] { return !broker_.has_open_transaction(in_); });
  catch_up();
  stop_nodes();

  broker_.configure_topic(in_, {{"retention.ms", "1"}});
  wait_until("the input has expired", [&] { return broker_.is_empty(in_, 0); });
  broker_.configure_topic(in_, {});
  start_nodes(2);
  spread(events(1, 3));
  catch_up();
  EXPECT_EQ(difference_from(events(1, 3)), "");
}

TEST_F(Cluster, StatusShowsNodesOwnersAndLag) {
  create_topics(2);
  start_nodes(2);
  spread(events(0, 10));
  catch_up();

  const Json running = status();
  const std::string first = in_quotes(address(1));
  const std::string second = in_quotes(address(2));
  EXPECT_EQ(running.string("/state"), "running");
  EXPECT_EQ(running.integer("/lag"), 0);
  EXPECT_THAT(column(running, "nodes", "address"), UnorderedElementsAre(first, second));
  EXPECT_THAT(column(running, "shards", "owner"), ElementsAre(first, first, second, second));
  EXPECT_EQ(column(running, "shards", "state"), Strings(4, in_quotes("ok")));
  EXPECT_THAT(weir("status").output,
              AllOf(HasSubstr("running"), HasSubstr(address(1)), HasSubstr(address(2))));

  stop_nodes();
  spread(events(10, 17));
  const Json stopped = status();
  EXPECT_EQ(stopped.string("/state"), "stopped");
  EXPECT_EQ(stopped.integer("/lag"), 7);
  EXPECT_THAT(column(stopped, "nodes", "address"), IsEmpty());
  EXPECT_EQ(column(stopped, "shards", "state"), Strings(4, in_quotes("unowned")));
}

TEST_F(Cluster, AStalledShardIsNamedByTheLogAndByStatus) {
  create_topics();
  set("kafka.consumer.session.timeout.ms", "60000");
  start_nodes(2);
  spread(events(0, 100));
  catch_up();

  node(2).signal(SIGSTOP);
  spread(events(0, 200));
  run_until_logged(1, "stalled");
  EXPECT_THAT(node(1).log(), ::testing::ContainsRegex("shards? [23]"));
  run_until("status shows it", [&] { return status().string("/state") == "stalled"; });
  const Json stalled = status();
  EXPECT_EQ(stalled.string("/shards/0/state"), "ok");
  EXPECT_EQ(stalled.string("/shards/3/state"), "stalled");

  node(2).signal(SIGCONT);
  catch_up();
  EXPECT_EQ(difference_from(events(0, 200)), "");
}

int listening_sockets(const WeirProcess& weir) {
  const fs::path process = "/proc/" + std::to_string(weir.pid());
  Strings descriptors;
  for (const auto& descriptor : fs::directory_iterator(process / "fd")) {
    std::error_code closed_meanwhile;
    descriptors.push_back(fs::read_symlink(descriptor, closed_meanwhile));
  }
  int count = 0;
  for (const char* table : {"tcp", "tcp6"}) {
    for (const std::string& line : read_lines(process / "net" / table)) {
      std::istringstream words(line);
      const Strings fields{std::istream_iterator<std::string>(words), {}};
      const bool listens = fields.at(3) == "0A";
      if (listens && std::ranges::count(descriptors, "socket:[" + fields.at(9) + "]") > 0) ++count;
    }
  }
  return count;
}

TEST_F(Cluster, OnlyANodeWithAClusterSectionOpensAPort) {
  create_topics();
  WeirProcess alone(arguments());
  spread({event(1)});
  KafkaJobTest::catch_up(alone);
  EXPECT_EQ(listening_sockets(alone), 0);
  ASSERT_TRUE(exited(alone.stop(SIGTERM), 0));

  start_nodes(1);
  EXPECT_EQ(listening_sockets(node(1)), 1);
}

TEST_F(Cluster, ListeningBeyondLoopbackNeedsTlsOrConsentAndAnAddressToAdvertise) {
  set("cluster.listen", "0.0.0.0:17400");
  EXPECT_TRUE(exited(weir("check"), 2, "cluster.advertise"));
  set("cluster.advertise", address(0));
  EXPECT_TRUE(exited(weir("check"), 2, "cluster.tls"));
  EXPECT_TRUE(exited(run_to_end(), 2, "cluster.insecure"));
  set("cluster.insecure", "true");
  EXPECT_TRUE(exited(weir("check"), 0));
  set("cluster.listen", "127.0.0.1");
  EXPECT_TRUE(exited(weir("check"), 2, "HOST:PORT"));
}

class ClusterTls : public Cluster {
 protected:
  ClusterTls() {
    create_topics(2);
    run_command(script("certs") + " " + shell_word(ours_) + " one two");
  }

  static Strings tls(const fs::path& cert, const fs::path& key, const fs::path& ca) {
    return {"--set=cluster.tls.cert=" + cert.string(), "--set=cluster.tls.key=" + key.string(),
            "--set=cluster.tls.ca=" + ca.string()};
  }

  /// Node 1 has a good certificate.
  void start_pair(const Strings& tls_of_second) {
    start(1, tls(ours_ / "one.pem", ours_ / "one.key", ours_ / "ca.pem"));
    start(2, tls_of_second);
    run_until("both are in the group", [&] { return broker_.is_stable(job_, 2); });
    run_until_logged(1, "running 2 of 4 shards");
    run_until_logged(2, "running 2 of 4 shards");
    spread(events(0, 100));
  }

  void expect_second_is_shut_out() {
    run_until_logged(1, "cannot connect");
    run_until_logged(2, "cannot connect");
    EXPECT_THAT(broker_.read_values(out_), IsEmpty());
    EXPECT_TRUE(exited(node(2).stop(SIGTERM), 0));
    KafkaJobTest::catch_up(node(1));
    EXPECT_EQ(difference_from(events(0, 100)), "");
  }

  const fs::path ours_ = directory_ / "ours";
};

TEST_F(ClusterTls, NodesOfOneAuthorityShareTheJob) {
  start_pair(tls(ours_ / "two.pem", ours_ / "two.key", ours_ / "ca.pem"));
  catch_up();
  EXPECT_EQ(difference_from(events(0, 100)), "");
  EXPECT_EQ(fs::status(ours_ / "two.key").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  stop_nodes();
}

TEST_F(ClusterTls, ANodeOfAForeignAuthorityGetsNothingThrough) {
  const fs::path theirs = directory_ / "theirs";
  run_command(script("certs") + " " + shell_word(theirs) + " two");
  // It trusts both authorities, so only the first node's checks keep it out.
  const fs::path both =
      directory_.write("both.pem", read_file(ours_ / "ca.pem") + read_file(theirs / "ca.pem"));
  start_pair(tls(theirs / "two.pem", theirs / "two.key", both));
  expect_second_is_shut_out();
}

TEST_F(ClusterTls, ANodeWithoutTlsGetsNothingThrough) {
  start_pair({});
  expect_second_is_shut_out();
}

TEST_F(ClusterTls, BadFilesAreNamedAtStart) {
  const fs::path cert = ours_ / "one.pem";
  const fs::path key = ours_ / "one.key";
  const fs::path ca = ours_ / "ca.pem";
  for (const fs::path& bad : {ours_ / "missing", directory_.write("junk", "not PEM")}) {
    EXPECT_TRUE(exited(start(1, tls(bad, key, ca)).wait(), 2, bad));
    EXPECT_TRUE(exited(start(1, tls(cert, bad, ca)).wait(), 2, bad));
    EXPECT_TRUE(exited(start(1, tls(cert, key, bad)).wait(), 2, bad));
  }
  EXPECT_TRUE(exited(start(1, tls(cert, ours_ / "two.key", ca)).wait(), 2, ours_ / "two.key"));
}

}  // namespace
}  // namespace weir::testing
