#include <algorithm>
#include <ctime>

#include "tests/support/cluster_test.hpp"

// weir run --drain, weir upgrade and weir reset.

namespace weir::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

constexpr const char* filter_steps = R"(
  events: {type: source, topic: JOB-in}
  wanted: {type: filter, input: events, where: id >= 0}
  once: {type: dedup, input: wanted, key: id, ttl: 7d}
  write: {type: sink, input: once, topic: JOB-out})";

Strings joined(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Upgrade : public ClusterTest {
 protected:
  Upgrade() {
    define_job(filter_steps);
    create_topics(2);
  }

  void use_old_filter() { set("jobs.JOB.steps.wanted.where", "id >= 0"); }
  void use_new_filter() { set("jobs.JOB.steps.wanted.where", "id < 150"); }

  /// Leaves only the first node's shards with events 0 to 99 applied.
  void crash_with_unequal_positions() {
    set("kafka.consumer.session.timeout.ms", "4000");
    start_nodes(2);
    spread({event(-1), event(-1)});
    catch_up();
    node(2).signal(SIGSTOP);
    Broker::send_values(in_, events(0, 100));
    run_until("the first node commits", [&] { return !broker_.read(out_).empty(); });
    stop_nodes(SIGKILL);
    ASSERT_LT(broker_.read(out_).size(), 100);
  }
};

TEST_F(Upgrade, AfterACrashAChangedFilterNeedsADrainFirst) {
  ASSERT_NO_FATAL_FAILURE(crash_with_unequal_positions());
  spread(events(100, 200));
  use_new_filter();
  EXPECT_TRUE(exited(weir("upgrade", {"--yes"}), 2, "--drain"));
  EXPECT_TRUE(exited(start(1).wait(), 2, "weir upgrade"));

  use_old_filter();
  start(1, {"--drain"});
  start(2, {"--drain"});
  ASSERT_TRUE(exited(node(1).wait(), 0));
  ASSERT_TRUE(exited(node(2).wait(), 0));
  EXPECT_EQ(difference_from(events(0, 100)), "");

  use_new_filter();
  ASSERT_TRUE(exited(weir("upgrade", {"--yes"}), 0));
  start_nodes(2);
  spread(events(0, 200));
  catch_up();
  EXPECT_EQ(difference_from(events(0, 150)), "");
}

TEST_F(Upgrade, ForceAcceptsUnequalPositionsAndSaysTheRisk) {
  ASSERT_NO_FATAL_FAILURE(crash_with_unequal_positions());
  use_new_filter();
  const Exit upgrade = weir("upgrade", {"--force", "--yes"});
  ASSERT_TRUE(exited(upgrade, 0));
  EXPECT_THAT(upgrade.output, HasSubstr("twice or never"));
  ASSERT_TRUE(process(events(100, 200)));
  EXPECT_EQ(difference_from(events(0, 150)), "");
}

TEST_F(Upgrade, ANodeWithAnotherPlanLeavesAndTheRestCarryOn) {
  start_nodes(1);
  spread(events(0, 100));
  catch_up();

  use_new_filter();
  spread(events(0, 200));
  EXPECT_TRUE(exited(start(2).wait(), 2, "weir upgrade"));
  spread(events(100, 300));
  KafkaJobTest::catch_up(node(1));
  EXPECT_EQ(difference_from(events(0, 300)), "");
}

TEST_F(Upgrade, AChangedKeyNeedsItsStateDropped) {
  ASSERT_TRUE(process(events(0, 100)));
  set("jobs.JOB.steps.once.key", "kafka.value");
  EXPECT_TRUE(exited(weir("upgrade", {"--yes"}), 2, "--drop-state"));
  EXPECT_TRUE(exited(weir("upgrade", {"--drop-state", "nonce", "--yes"}), 2, "nonce"));

  ASSERT_TRUE(exited(weir("upgrade", {"--drop-state", "once", "--yes"}), 0));
  ASSERT_TRUE(process(events(0, 100)));
  std::filesystem::remove_all(state_);
  ASSERT_TRUE(process(events(0, 100)));
  EXPECT_EQ(difference_from(joined(events(0, 100), events(0, 100))), "");
}

TEST_F(Upgrade, ARenamedStepNeedsItsOldStateDropped) {
  define_job(dedup_steps);
  ASSERT_TRUE(process({event(1)}));
  define_job(R"(
    events: {type: source, topic: JOB-in}
    renamed: {type: dedup, input: events, key: id, ttl: 7d}
    write: {type: sink, input: renamed, topic: JOB-out})");
  EXPECT_TRUE(exited(weir("upgrade", {"--yes"}), 2, "--drop-state"));
  ASSERT_TRUE(exited(weir("upgrade", {"--drop-state", "once", "--yes"}), 0));
  ASSERT_TRUE(process({event(1), event(1)}));
  EXPECT_EQ(difference_from({event(1), event(1)}), "");
}

TEST_F(Upgrade, WithoutConsentACommandOnlySaysWhatItWouldDo) {
  ASSERT_TRUE(process(events(0, 100)));
  const Exit reset = weir("reset", {"--to", "earliest", "--drop-state", "once"});
  EXPECT_TRUE(exited(reset, 2, "--yes"));
  EXPECT_THAT(reset.output, HasSubstr(in_ + "/0"));
  use_new_filter();
  const Exit upgrade = weir("upgrade");
  EXPECT_TRUE(exited(upgrade, 2, "--yes"));
  EXPECT_THAT(upgrade.output, HasSubstr("once"));

  use_old_filter();
  ASSERT_TRUE(process(events(0, 200)));
  EXPECT_EQ(difference_from(events(0, 200)), "");
}

TEST_F(Upgrade, NoChangeIsMadeWhileNodesRun) {
  start_nodes(1);
  WeirProcess reset(command_line("reset", {"--to", "latest", "--yes"}));
  use_new_filter();
  EXPECT_TRUE(exited(weir("upgrade", {"--yes"}), 2, "running"));
  EXPECT_TRUE(exited(reset.wait(), 2, "running"));
  spread(events(0, 200));
  catch_up();
  EXPECT_EQ(difference_from(events(0, 200)), "");
}

class Reset : public ClusterTest {
 protected:
  Reset() {
    define_job(copy_steps);
    create_topics();
  }

  ::testing::AssertionResult reset(const Strings& options = {}) {
    return exited(weir("reset", joined(options, {"--yes"})), 0);
  }
};

TEST_F(Reset, ToEarliestReadsAgainAndKeepsStateUnlessItIsDropped) {
  define_job(dedup_steps);
  ASSERT_TRUE(process(events(0, 100)));
  ASSERT_TRUE(reset({"--to", "earliest"}));
  EXPECT_THAT(broker_.group_offsets(job_, in_), ::testing::ElementsAre(0));
  ASSERT_TRUE(process({}));
  EXPECT_EQ(difference_from(events(0, 100)), "");

  ASSERT_TRUE(reset({"--to", "earliest", "--drop-state", "once"}));
  ASSERT_TRUE(process({}));
  EXPECT_EQ(difference_from(joined(events(0, 100), events(0, 100))), "");
}

TEST_F(Reset, ToLatestSkipsWhatIsWaiting) {
  ASSERT_TRUE(process({event(1)}));
  Broker::send_values(in_, {event(2)});
  ASSERT_TRUE(reset({"--to", "latest"}));
  ASSERT_TRUE(process({event(3)}));
  EXPECT_THAT(broker_.read_values(out_), UnorderedElementsAre(event(1), event(3)));
}

TEST_F(Reset, NeverLeavesATableWithoutItsRows) {
  define_job(R"(
    events: {type: source, topic: JOB-in}
    rows: {type: source, topic: JOB-rows}
    pair: {type: join, kind: table, left: events, right: rows, key: id, discard: unpaired}
    ids: {type: map, input: pair, fields: [right.id]}
    write: {type: sink, input: ids, topic: JOB-out})");
  broker_.create_topic(job_ + "-rows");
  int id = 0;
  for (const Strings& options :
       {Strings{"--to", "latest"}, {"--to", "2999-01-01T00:00:00Z"}, {"--drop-state", "pair"}}) {
    Broker::send_values(job_ + "-rows", {event(++id)});
    if (options.front() == "--drop-state") {
      ASSERT_TRUE(process({}));
    }
    ASSERT_TRUE(reset(options));
    ASSERT_TRUE(process({event(id)}));
    EXPECT_EQ(difference_from(events(1, id + 1)), "") << options.back();
  }
}

TEST_F(Reset, ToATimeStartsAtTheFirstRecordFromThen) {
  const std::time_t then = std::time(nullptr) - 3600;
  Broker::send(in_, {{.value = event(1), .timestamp = then * 1000 - 1},
                     {.value = event(2), .timestamp = then * 1000}});
  ASSERT_TRUE(process({}));

  std::string text(32, '\0');
  text.resize(std::strftime(text.data(), text.size(), "%FT%TZ", std::gmtime(&then)));
  EXPECT_TRUE(exited(weir("reset", {"--to", "yesterday", "--yes"}), 2, "yesterday"));
  ASSERT_TRUE(reset({"--to", text}));
  ASSERT_TRUE(process({}));
  // With no record from then on, it goes to the end.
  ASSERT_TRUE(reset({"--to", "2200-01-01T00:00:00Z"}));
  ASSERT_TRUE(process({event(3)}));
  EXPECT_EQ(difference_from({event(1), event(2), event(2), event(3)}), "");
}

TEST_F(Reset, UndoesAnOutsideReset) {
  ASSERT_TRUE(process({event(1)}));
  broker_.set_group_offsets(job_, in_, {0});
  Broker::send_values(in_, {event(2)});
  ASSERT_TRUE(exited(run_to_end(), 1, "weir reset"));
  ASSERT_TRUE(reset());
  ASSERT_TRUE(process({event(3)}));
  EXPECT_EQ(difference_from(events(1, 4)), "");
}

TEST_F(Reset, StartsOverOnARecreatedInput) {
  ASSERT_TRUE(process(events(0, 10)));
  broker_.delete_topic(in_);
  broker_.create_topic(in_);
  // More than before, so the old position is in range.
  Broker::send_values(in_, events(10, 30));
  ASSERT_TRUE(exited(run_to_end(), 1, "weir reset"));
  ASSERT_TRUE(reset({"--to", "earliest"}));
  ASSERT_TRUE(process({}));
  EXPECT_EQ(difference_from(events(0, 30)), "");
}

TEST_F(Reset, CarriesOnWithNoStateAfterTheChangelogIsDeleted) {
  define_job(dedup_steps);
  ASSERT_TRUE(process({event(1), event(2)}));
  broker_.delete_topic(changelog_);
  Broker::send_values(in_, {event(1), event(1)});
  ASSERT_TRUE(exited(run_to_end(), 1, "weir reset"));
  ASSERT_TRUE(reset());
  ASSERT_TRUE(process({}));
  EXPECT_EQ(difference_from({event(1), event(2), event(1)}), "");
}

}  // namespace
}  // namespace weir::testing
