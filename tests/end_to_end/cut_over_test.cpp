#include <ctime>

#include "tests/support/cluster_test.hpp"
#include "tests/support/wait.hpp"

// Taking a job over: weir check --connect, weir state import, another group's offsets, patterns.

namespace weir::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class CutOver : public ClusterTest {
 protected:
  CutOver() {
    define_job(dedup_steps);
    create_topics(2);
    broker_.create_topic(old_);
  }

  Exit import(const Strings& options) const {
    Strings arguments = command_line("import", options);
    arguments.insert(arguments.begin() + 2, "once");
    arguments.insert(arguments.begin(), "state");
    return WeirProcess(arguments).wait();
  }

  const std::string old_ = job_ + "-old";
};

TEST_F(CutOver, TwoNodesGoOnFromTheOldGroupAndLetNoOldDuplicateThrough) {
  Broker::send_values(in_, events(0, 100));
  Broker::send_values(old_, events(0, 60));
  broker_.set_group_offsets(old_, in_, {60, 0});
  EXPECT_THAT(import({"--topic", old_}).output, HasSubstr("stored 60 key(s)"));
  EXPECT_THAT(import({"--topic", old_}).output, HasSubstr("60 key(s) were held already"));
  EXPECT_TRUE(exited(weir("reset", {"--to", "group:" + out_, "--yes"}), 2, "has no offset"));
  EXPECT_THAT(weir("reset", {"--to", "group:" + old_, "--yes"}).output,
              HasSubstr(in_ + "/0 goes on at offset 60"));

  start_nodes(2);
  EXPECT_TRUE(exited(import({"--topic", old_}), 2, "stop them all first"));
  spread(events(0, 120));
  catch_up();
  EXPECT_EQ(difference_from(events(60, 120)), "");
}

TEST_F(CutOver, AnImportedKeyExpiresByItsOwnTime) {
  constexpr int64_t day = 86'400'000;
  const int64_t now = 1000 * std::time(nullptr);
  broker_.configure_topic(old_, {{"retention.ms", "-1"}});
  Broker::send(old_, {{.value = event(1), .timestamp = now - 2 * day},
                      {.value = event(2), .timestamp = now - 8 * day},
                      {.value = event(3), .timestamp = now - day / 2}});
  EXPECT_THAT(import({"--topic", old_}).output,
              AllOf(HasSubstr("stored 2 key(s)"), HasSubstr("1 were older than the TTL")));
  set("jobs.JOB.steps.once.ttl", "1d");
  ASSERT_TRUE(process(events(1, 4)));
  EXPECT_EQ(difference_from(events(1, 3)), "");
}

TEST_F(CutOver, ImportReadsFilesOfAnotherShapeAndReportsWhatGaveNoKey) {
  const auto file = directory_.write("old.jsonl",
                                     "\xEF\xBB\xBF{\"order\":1,\"kind\":\"a\"}\r\n\r\n"
                                     "{\"order\":2,\"kind\":\"b\"}\r\n");
  EXPECT_TRUE(exited(import({"--file", file}), 1, "line 1: a part of the key is missing"));
  EXPECT_TRUE(exited(import({"--topic", old_ + "x"}), 1, "does not exist"));
  EXPECT_TRUE(exited(import({"--file", file, "--key", "order", "--where", "absent"}), 0));
  EXPECT_TRUE(exited(import({"--file", file, "--key", "order", "--where", "kind == 'a'"}), 0));
  ASSERT_TRUE(process(events(1, 3)));
  EXPECT_THAT(broker_.read_values(out_), ElementsAre(event(2)));
}

TEST_F(CutOver, CheckTriesTheClusterAndChangesNothing) {
  Exit check = weir("check", {"--connect", "--rate", "1000"});
  EXPECT_TRUE(exited(check, 0)) << check.output;
  EXPECT_THAT(check.output,
              AllOf(HasSubstr(in_ + " can be read: 2 partition(s)"),
                    HasSubstr(out_ + " can be written"), HasSubstr(changelog_ + " can be created"),
                    HasSubstr("warning  step once holds 604800000 keys: 18.0 GiB")));
  EXPECT_EQ(broker_.partition_count(changelog_), 0);

  start_nodes(2);
  check = weir("check", {"--connect"});
  EXPECT_TRUE(exited(check, 0)) << check.output;
  EXPECT_THAT(check.output, HasSubstr("has 2 member(s)"));
  spread(events(0, 10));
  catch_up();
  EXPECT_EQ(difference_from(events(0, 10)), "");
  EXPECT_THAT(node(1).log() + node(2).log(), Not(HasSubstr("fenced")));
}

TEST_F(CutOver, CheckNamesEveryFault) {
  set("jobs.JOB.steps.events.topic", in_ + "," + in_ + "-missing");
  set("kafka.replication-factor", "3");
  broker_.deny(in_, RD_KAFKA_ACL_OPERATION_READ);
  broker_.deny(out_, RD_KAFKA_ACL_OPERATION_WRITE);
  Exit check;
  wait_until("the ACLs apply", [&] {
    check = weir("check", {"--connect"});
    return check.output.find("can be written") == std::string::npos;
  });
  EXPECT_TRUE(exited(check, 1, "check(s) failed"));
  EXPECT_THAT(check.output,
              AllOf(HasSubstr("FAILED   cannot read " + in_),
                    HasSubstr("FAILED   topic " + in_ + "-missing does not exist"),
                    HasSubstr("FAILED   cannot write to " + out_ + ": the broker denies"),
                    HasSubstr("FAILED   cannot create topic " + changelog_)));

  set("kafka.producer.transaction.timeout.ms", "1000000");
  EXPECT_THAT(weir("check", {"--connect"}).output, HasSubstr("Transaction timeout is larger"));
}

TEST_F(CutOver, APatternTakesInNewTopicsButNeverTheJobsOwn) {
  define_job(R"(
  events: {type: source, topic-pattern: 'JOB.*'}
  once: {type: dedup, input: events, key: id, ttl: 7d}
  write: {type: sink, input: once, topic: JOB-out}
  repeats: {type: side-output, input: once.duplicates, topic: JOB-old})");
  start_nodes(2);
  spread(events(0, 10));
  catch_up();
  const std::string later = job_ + "-later";
  broker_.create_topic(later);
  Broker::send_values(later, events(5, 20));
  run_until("the new topic is read", [&] { return broker_.consumed(job_, later) == 15; });
  stop_nodes();

  broker_.delete_topic(later);
  ASSERT_TRUE(process({event(20)}));
  EXPECT_EQ(difference_from(events(0, 21)), "");
  EXPECT_EQ(broker_.read(old_).size(), 5);

  broker_.create_topic(later);
  EXPECT_TRUE(exited(run_to_end(), 1, "the topic was re-created"));
}

}  // namespace
}  // namespace weir::testing
