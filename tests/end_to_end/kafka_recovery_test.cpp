#include <fstream>

#include "state/local_state.hpp"
#include "tests/support/job_test.hpp"
#include "tests/support/wait.hpp"

// What a job does when its local store, its topics or its group change behind its back.

namespace weir::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

constexpr const char* routing_steps = R"(
  events: {type: source, topic: JOB-in}
  write: {type: sink, input: events, topic-from: to, allow: JOB-*, create: false})";

class Recovery : public KafkaJobTest {
 protected:
  Recovery() {
    define_job(dedup_steps);
    set("kafka.producer.transaction.timeout.ms", "2000");
  }

  fs::path store() const { return state_ / job_ / "kafka"; }

  uintmax_t store_bytes() const {
    uintmax_t bytes = 0;
    std::error_code gone;  // LevelDB removes files meanwhile.
    for (fs::recursive_directory_iterator file(store(), gone), end; file != end;
         file.increment(gone)) {
      const auto size = file->file_size(gone);
      if (!gone) bytes += size;
    }
    return bytes;
  }

  std::string event_for(const std::string& topic, size_t filler = 0) const {
    return R"({"to":")" + topic + R"(","filler":")" + std::string(filler, 'x') + R"("})";
  }
};

TEST_F(Recovery, AStoreOlderThanTheTombstonesIsRestoredAfresh) {
  create_topics();
  ASSERT_TRUE(process(events(0, 100)));
  ASSERT_TRUE(exited(run_to_end(), 0, "(16 from a local store)"));
  {
    LocalState state(store(), {});
    for (const ShardId shard : state.shards()) {
      ShardWrite aged{.shard = shard, .stored = state.stored(shard).value()};
      aged.stored.time -= 25 * 3'600'000;
      state.write({&aged, 1});
    }
  }
  Broker::send_values(in_, events(50, 150));
  ASSERT_TRUE(exited(run_to_end(), 0, "(0 from a local store)"));
  EXPECT_EQ(difference_from(events(0, 150)), "");
}

TEST_F(Recovery, DamagedPagesAreRestoredFromTheChangelog) {
  create_topics();
  ASSERT_TRUE(process(events(0, 20'000)));
  ASSERT_TRUE(process(events(0, 20'000)));  // Opening moves LevelDB's logs into tables.
  int damaged = 0;
  for (const auto& file : fs::recursive_directory_iterator(store())) {
    if (file.path().extension() != ".ldb" || file.file_size() < 10'000) continue;
    std::fstream(file.path(), std::ios::in | std::ios::out).seekp(5'000) << std::string(100, '!');
    ++damaged;
  }
  ASSERT_GT(damaged, 0);
  ASSERT_TRUE(process(events(0, 21'000)));
  EXPECT_EQ(difference_from(events(0, 21'000)), "");
}

TEST_F(Recovery, ExpiredKeysGiveTheirDiskBackWithNoFurtherInput) {
  create_topics();
  constexpr int keys = 200'000;
  constexpr uintmax_t key_bytes = keys * 20;
  ASSERT_TRUE(process(events(0, keys)));
  ASSERT_GT(store_bytes(), key_bytes);

  set("jobs.JOB.steps.once.ttl", "1s");
  WeirProcess weir(arguments());
  weir.run_until("the store shrinks", [&] { return store_bytes() < key_bytes / 8; });
  EXPECT_TRUE(exited(weir.stop(SIGTERM), 0));
}

TEST_F(Recovery, ADeletedSinkHaltsByNameAndLosesNothing) {
  create_topics();
  WeirProcess weir(arguments());
  Broker::send_values(in_, events(0, 10));
  catch_up(weir);
  broker_.delete_topic(out_);
  Broker::send_values(in_, events(10, 20));
  ASSERT_TRUE(exited(weir.wait(), 1, "topic " + out_ + " does not exist"));

  broker_.create_topic(out_);
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_EQ(difference_from(events(10, 20)), "");
}

TEST_F(Recovery, TargetsThatAreDeletedOrShrunkMakeDeadLetters) {
  define_job(routing_steps);
  create_topics();
  const std::string doomed = job_ + "-doomed";
  broker_.create_topic(doomed);
  WeirProcess weir(arguments());
  Broker::send_values(in_, {event_for(doomed), event_for(out_)});
  catch_up(weir);

  broker_.delete_topic(doomed);
  broker_.configure_topic(out_, {{"max.message.bytes", "2000"}});
  Broker::send_values(in_, {event_for(doomed), event_for(out_, 5000), event_for(out_, 1)});
  catch_up(weir);
  EXPECT_TRUE(exited(weir.stop(SIGTERM), 0));
  EXPECT_THAT(reasons(dead_letters()), ElementsAre("topic-missing", "too-large"));
  EXPECT_EQ(difference_from({event_for(out_), event_for(out_, 1)}), "");
}

TEST_F(Recovery, ATopicIsCreatedOnDemandUnlessTheBrokerRefusesIt) {
  define_job(routing_steps);
  set("jobs.JOB.steps.write.create", "true");
  create_topics();
  // To the broker, a dot and an underscore make the same name.
  const Strings topics = {job_ + "-a.b", job_ + "-a_b"};
  ASSERT_TRUE(process({event_for(topics[0]), event_for(topics[1])}));
  EXPECT_THAT(broker_.read_values(topics[0]), ElementsAre(event_for(topics[0])));
  EXPECT_THAT(reasons(dead_letters()), ElementsAre("topic-missing"));
}

TEST_F(Recovery, ExpiredOffsetsHaltUntilAResetConfirmsThePositions) {
  create_topics();
  ASSERT_TRUE(process(events(0, 10)));
  broker_.delete_group(job_);
  Broker::send_values(in_, events(5, 15));
  ASSERT_TRUE(exited(run_to_end(), 1, "weir reset"));
  ASSERT_TRUE(exited(WeirProcess({"reset", config_, "--yes", "--set",
                                  "kafka.bootstrap-servers=" + Broker::address()})
                         .wait(),
                     0));
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_EQ(difference_from(events(0, 15)), "");
}

TEST_F(Recovery, InputThatExpiredUnreadHalts) {
  create_topics();
  ASSERT_TRUE(process(events(0, 10)));
  Broker::send_values(in_, events(10, 20));
  broker_.configure_topic(in_, {{"retention.ms", "1"}});
  wait_until("the input expires", [&] { return broker_.is_empty(in_, 0); });
  EXPECT_TRUE(exited(run_to_end(), 1, "records were deleted before the job read them"));
}

}  // namespace
}  // namespace weir::testing
