#include <thread>

#include "bench/kafka/producer.hpp"
#include "tests/support/cluster_test.hpp"
#include "tests/support/wait.hpp"

// Starting, stopping, freezing and changing a job, and what others do to its topics.

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;
using namespace std::chrono_literals;

class KafkaLifecycle : public KafkaJobTest {
 protected:
  KafkaLifecycle() {
    define_job(dedup_steps);
    create_topics();
  }
};

TEST_F(KafkaLifecycle, ASignalCommitsLeavesTheGroupAndExitsZero) {
  int sent = 0;
  for (const int signal : {SIGTERM, SIGINT}) {
    WeirProcess weir(arguments());
    Broker::send_values(in_, events(sent, sent + 100));
    sent += 100;
    weir.run_until("all is written", [&] { return std::ssize(broker_.read(out_)) >= sent; });
    ASSERT_TRUE(exited(weir.stop(signal), 0));
    EXPECT_EQ(broker_.member_count(job_), 0);
    EXPECT_EQ(broker_.group_offsets(job_, in_), broker_.end_offsets(in_));
  }
  EXPECT_EQ(difference_from(events(0, sent)), "");
}

TEST_F(KafkaLifecycle, KeysComeBackFromTheChangelogWhenTheDiskIsLost) {
  ASSERT_TRUE(process(events(0, 20'000)));
  std::filesystem::remove_all(state_);
  ASSERT_TRUE(process(events(0, 30'000)));
  EXPECT_EQ(difference_from(events(0, 30'000)), "");
}

TEST_F(KafkaLifecycle, ASecondNodeIsRefusedWhileTheFirstCarriesOn) {
  WeirProcess first(arguments());
  Broker::send_values(in_, {event(1)});
  catch_up(first);

  state_ = directory_ / "second";
  EXPECT_TRUE(exited(WeirProcess(arguments()).wait(), 2, "cluster"));

  Broker::send_values(in_, {event(1), event(2)});
  catch_up(first);
  EXPECT_EQ(difference_from(events(1, 3)), "");
  EXPECT_TRUE(exited(first.stop(SIGTERM), 0));
}

TEST_F(KafkaLifecycle, StartLatestIsSettledOnceEvenIfTheNodeDiesBeforeAnyInput) {
  set("jobs.JOB.start", "latest");
  Broker::send_values(in_, {event(1), event(2)});
  WeirProcess weir(arguments());
  catch_up(weir);
  weir.stop(SIGKILL);
  ASSERT_TRUE(process({event(3)}));
  EXPECT_THAT(broker_.read_values(out_), ElementsAre(event(3)));
}

TEST_F(KafkaLifecycle, AbortedInputIsNeitherPassedOnNorRemembered) {
  bench::Producer producer(Broker::address(), in_, unique_name());
  const auto begin_with = [&](const Strings& values) {
    producer.begin();
    for (const std::string& value : values) producer.send({.value = value});
  };
  begin_with({event(1)});
  producer.commit();
  begin_with({event(2), R"({"id":3,"aborted":true})"});
  producer.abort();
  begin_with({event(3)});
  producer.commit();
  // The input ends in offsets that no reader is given.
  begin_with({event(4)});
  producer.abort();
  wait_until("the last marker is written", [&] { return !broker_.has_open_transaction(in_); });

  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_THAT(broker_.read_values(out_), UnorderedElementsAre(event(1), event(3)));
  EXPECT_EQ(broker_.group_offsets(job_, in_), broker_.end_offsets(in_));
}

TEST_F(KafkaLifecycle, CompressedInputIsReadInEveryCodecAndItsAbortsAreNot) {
  Strings committed;
  for (const char* codec : {"gzip", "snappy", "lz4", "zstd"}) {
    bench::Producer producer(Broker::address(), in_, unique_name(), {{"compression.codec", codec}});
    for (const bool commits : {true, false, true}) {
      const int first = static_cast<int>(committed.size());
      producer.begin();
      for (const std::string& value : events(first, first + 500)) {
        producer.send({.value = commits ? value : value + " "});
        if (commits) committed.push_back(value);
      }
      commits ? producer.commit() : producer.abort();
    }
  }
  ASSERT_TRUE(process({}));
  EXPECT_EQ(difference_from(committed), "");
}

TEST_F(KafkaLifecycle, ASourceThatKeepsFailingAfterItsFirstBatchIsReportedAsStalled) {
  set("jobs.JOB.steps.events.format", "avro");
  set("kafka.schema-registry.url", "http://" + ClusterTest::address(1));  // Nothing listens there.
  Broker::send_values(in_, {std::string("\0\0\0\0\1x", 6)});
  WeirProcess weir(arguments());
  weir.run_until("it warns", [&] { return weir.log().find("stalled for") != std::string::npos; });
  EXPECT_THAT(weir.log(), ::testing::HasSubstr("registry"));
}

TEST_F(KafkaLifecycle, CheckWarnsOfASmallOutputThoughAnotherInputHidesItsSettings) {
  const std::string hidden = in_ + "-hidden";
  broker_.create_topic(hidden);
  broker_.deny(hidden, RD_KAFKA_ACL_OPERATION_DESCRIBE_CONFIGS);
  broker_.configure_topic(out_, {{"max.message.bytes", "20000"}});
  set("jobs.JOB.steps.events.topic", in_ + "," + hidden);
  std::string findings;
  wait_until("the new limit shows", [&] {
    findings = WeirProcess(command_line("check", {"--connect"})).wait().output;
    return findings.find("up to 20000 bytes") != std::string::npos;
  });
  EXPECT_THAT(findings, ::testing::HasSubstr(out_ + " takes records of 20000 bytes"));
}

TEST_F(KafkaLifecycle, TimeDoesNotWaitForAMatchingTopicThatHasBecomeAnOutput) {
  define_job(R"(
    events: {type: source, topic-pattern: JOB-in.*}
    count: {type: aggregate, input: events, key: id, time: id, size: 1s, fields: {n: count()}}
    write: {type: sink, input: count, topic: JOB-out})");
  broker_.create_topic(in_ + "-later");
  ASSERT_TRUE(process({}));
  set("jobs.JOB.steps.write.topic", in_ + "-later");
  ASSERT_TRUE(process({event(1), event(60'000)}));
  EXPECT_THAT(broker_.read_values(in_ + "-later"), ::testing::ElementsAre(R"({"n":1})"));
}

TEST_F(KafkaLifecycle, APartitionAddedWhileRunningIsReadFromItsStart) {
  set("kafka.consumer.topic.metadata.refresh.interval.ms", "500");
  WeirProcess weir(arguments());
  Broker::send_values(in_, {event(1)});
  catch_up(weir);

  broker_.grow_topic(in_, 3);
  Broker::send(in_, {{.value = event(1), .partition = 2}, {.value = event(2), .partition = 1}});
  catch_up(weir);
  EXPECT_THAT(broker_.read_values(out_), UnorderedElementsAre(event(1), event(2)));
}

TEST_F(KafkaLifecycle, MissingTopicsAreCreatedOnlyOnRequest) {
  broker_.delete_topic(in_);
  broker_.delete_topic(out_);
  const Exit refusal = run_to_end();
  EXPECT_THAT(refusal.code, ::testing::AnyOf(1, 2));
  EXPECT_THAT(refusal.log, HasSubstr(in_));
  EXPECT_THAT(refusal.log, HasSubstr("--create-topics"));
  EXPECT_EQ(broker_.partition_count(in_), 0);

  ASSERT_TRUE(exited(WeirProcess(arguments({"--until-end", "--create-topics"})).wait(), 0));
  ASSERT_TRUE(process({event(1)}));
  EXPECT_THAT(broker_.read_values(out_), ElementsAre(event(1)));
}

TEST_F(KafkaLifecycle, ADeletedChangelogHalts) {
  ASSERT_TRUE(process({event(1)}));
  broker_.delete_topic(changelog_);
  Broker::send_values(in_, {event(1)});
  EXPECT_TRUE(exited(run_to_end(), 1, "changelog"));
  EXPECT_THAT(broker_.read_values(out_), ElementsAre(event(1)));
}

TEST_F(KafkaLifecycle, AnOutsideOffsetResetHalts) {
  ASSERT_TRUE(process({event(1)}));
  ASSERT_THAT(broker_.group_offsets(job_, in_), ElementsAre(1));
  broker_.set_group_offsets(job_, in_, {0});
  Broker::send_values(in_, {event(2)});
  EXPECT_TRUE(exited(run_to_end(), 1, "reset"));
  EXPECT_THAT(broker_.read_values(out_), ElementsAre(event(1)));
}

TEST_F(KafkaLifecycle, TwoJobsInOneNodeKeepTheirOwnKeys) {
  define_jobs(R"(
    JOB:
      steps:
        events: {type: source, topic: JOB-in}
        once: {type: dedup, input: events, key: id, ttl: 7d}
        write: {type: sink, input: once, topic: JOB-out}
    JOB-twin:
      steps:
        events: {type: source, topic: JOB-in}
        once: {type: dedup, input: events, key: id, ttl: 7d}
        write: {type: sink, input: once, topic: JOB-twin-out})");
  const std::string twin_out = job_ + "-twin-out";
  broker_.create_topic(twin_out);
  ASSERT_TRUE(process({event(1), event(2), event(1)}));
  EXPECT_THAT(broker_.read_values(twin_out), UnorderedElementsAre(event(1), event(2)));

  Broker::send_values(in_, {event(3)});
  ASSERT_TRUE(exited(WeirProcess(arguments({"--until-end", "--job", job_})).wait(), 0));
  EXPECT_EQ(difference_from(events(1, 4)), "");
  EXPECT_EQ(broker_.read(twin_out).size(), 2);
}

TEST_F(KafkaLifecycle, AChangedTtlAppliesToStoredKeys) {
  const auto process_with_ttl = [&](const std::string& ttl, const Strings& values) {
    set("jobs.JOB.steps.once.ttl", ttl);
    return process(values);
  };
  ASSERT_TRUE(process_with_ttl("7d", {event(1)}));
  std::this_thread::sleep_for(4s);
  ASSERT_TRUE(process_with_ttl("4s", {event(1), event(2)}));
  EXPECT_THAT(broker_.read_values(out_), UnorderedElementsAre(event(1), event(1), event(2)));

  // Both keys outlive the TTL that they were stored under while no node runs to expire them.
  std::this_thread::sleep_for(4s);
  ASSERT_TRUE(process_with_ttl("14d", {event(1), event(2)}));
  EXPECT_EQ(broker_.read(out_).size(), 3);
}

TEST_F(KafkaLifecycle, ARenamedStepOrAChangedKeyIsRefusedAndHarmsNothing) {
  ASSERT_TRUE(process({event(1)}));
  Broker::send_values(in_, {event(1)});

  define_job(R"(
    events: {type: source, topic: JOB-in}
    renamed: {type: dedup, input: events, key: id, ttl: 7d}
    write: {type: sink, input: renamed, topic: JOB-out})");
  EXPECT_TRUE(exited(run_to_end(), 2, "weir upgrade"));

  define_job(dedup_steps);
  set("jobs.JOB.steps.once.key", "kafka.value");
  EXPECT_TRUE(exited(run_to_end(), 2, "weir upgrade"));

  set("jobs.JOB.steps.once.key", "id");
  ASSERT_TRUE(process({event(2)}));
  EXPECT_EQ(difference_from(events(1, 3)), "");
}

class FrozenNode : public KafkaLifecycle {
 protected:
  /// Stops weir inside a transaction, wakes it once `has_expired`, and sends everything again.
  void expect_recovery(const std::function<bool()>& has_expired) {
    WeirProcess weir(arguments());
    weir.run_until("it is frozen in a transaction", [&] { return try_to_freeze(weir); });
    wait_until("the broker gives up on it", has_expired);
    weir.signal(SIGCONT);

    Broker::send_values(in_, events(0, sent_ + 100));
    catch_up(weir);
    EXPECT_EQ(difference_from(events(0, sent_ + 100)), "");
    EXPECT_TRUE(exited(weir.stop(SIGTERM), 0));
  }

 private:
  bool try_to_freeze(WeirProcess& weir) {
    constexpr int portion = 50'000;
    const int64_t written = broker_.written(out_);
    // Frozen meanwhile, so that it cannot finish before anyone is watching.
    weir.signal(SIGSTOP);
    Broker::send_values(in_, events(sent_, sent_ + portion));
    sent_ += portion;
    weir.signal(SIGCONT);
    weir.run_until("it writes", [&] { return broker_.written(out_) > written; });
    weir.signal(SIGSTOP);
    // A commit that was already on its way gets the time to land.
    std::this_thread::sleep_for(200ms);
    return broker_.has_open_transaction(out_);
  }

  int sent_ = 0;
};

TEST_F(FrozenNode, RedoesItsWorkAfterATransactionTimeout) {
  set("kafka.producer.transaction.timeout.ms", "2000");
  set("kafka.consumer.session.timeout.ms", "30000");
  expect_recovery([&] { return !broker_.has_open_transaction(out_); });
}

TEST_F(FrozenNode, RejoinsAfterLosingItsSession) {
  expect_recovery([&] { return broker_.member_count(job_) == 0; });
}

}  // namespace
}  // namespace weir::testing
