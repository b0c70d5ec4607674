#include <gmock/gmock.h>

#include "actors/cluster/slice_codec.hpp"
#include "actors/heads.hpp"
#include "actors/job.hpp"
#include "actors/on_kafka/topic_catalog.hpp"
#include "actors/retry_policy.hpp"
#include "actors/shard_progress.hpp"
#include "actors/stall_alarm.hpp"
#include "actors/steps/factory.hpp"
#include "actors/steps/slicer.hpp"
#include "actors/steps/step_clock.hpp"
#include "actors/testing/job_driver.hpp"
#include "messages/headers.hpp"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

const Input zero{"in", 0};
const Input one{"in", 1};

class OneShard : public ::testing::Test {
 protected:
  /// What the route makes of the records in [from, to). Every fifth is not JSON.
  Slice slice(int64_t from, int64_t to, const Input& input = zero) const {
    auto records = std::make_shared<Records>();
    const Range& range = records->ranges.emplace_back(input, from, Position{.offset = to}, 77);
    std::string headers;
    append_header(headers, "h", "v");
    for (int64_t offset = from; offset < to; ++offset) {
      const std::string value =
          offset % 5 == 4
              ? "{"
              : fmt::format(R"({{"k":{0},"t":{1},"note":"n{0}"}})", offset, offset * 10);
      records->add({.range = &range,
                    .offset = offset,
                    .timestamp = offset + 1,
                    .key = offset % 2 == 0 ? "" : std::string_view{},
                    .value = records->arena.copy(value),
                    .headers = records->arena.copy(headers)});
    }
    auto batch = std::make_shared<Batch>(plan.ports.size());
    batch->records = records;
    batch->now = default_start_time;
    for (const Step& routing : std::span(plan.steps).first(plan.route_steps))
      make_operator(plan, routing, {})->process(*batch);
    Slicer(plan).process(*batch);
    Slice made = std::exchange(batch->slices, {}).front();
    made.job = head.job;
    made.batch->parent = batch;
    return made;
  }

  std::vector<int64_t> keyed_offsets(const Slice& slice) const {
    std::vector<int64_t> offsets;
    for (const Event* event : slice.batch->ports[*step.inlet])
      offsets.push_back(event->record->offset);
    return offsets;
  }

  const JobPlan plan = plan_from_yaml(R"(
jobs:
  job:
    shards: 1
    steps:
      in: {type: source, topic: in, out-of-order: 10ms}
      slim: {type: map, input: in, fields: [k, t], meta: {note: note}}
      once: {type: dedup, input: slim, key: k, ttl: 1h, clock: event, time: t}
      out: {type: sink, input: once, topic: out, key: meta.note}
)")
                           .jobs.front();
  const Step& step = plan.steps[2];
  Head head = first_head(plan);
};

// --- ShardProgress ---

class Progress : public OneShard {
 protected:
  /// The offsets that reach the keyed step, or nothing if the slice is refused.
  std::optional<std::vector<int64_t>> admit(Slice offered) {
    return progress.admit(offered) ? std::optional(keyed_offsets(offered)) : std::nullopt;
  }

  ShardProgress progress{plan, 0, head};
};

TEST_F(Progress, RefusesAGapAndChangesNothing) {
  EXPECT_TRUE(admit(slice(0, 2)));
  EXPECT_FALSE(admit(slice(3, 4)));
  EXPECT_FALSE(admit(slice(1, 2, one)));
  EXPECT_EQ(progress.begin_cut()->head.next, (Positions{{zero, {.offset = 2}}}));
}

TEST_F(Progress, RefusesAnotherVersionOfTheJob) {
  ++head.job.version;
  EXPECT_FALSE(admit(slice(0, 2)));
  EXPECT_THAT(progress.begin_cut()->head.next, IsEmpty());
}

TEST_F(Progress, AppliesAndCountsEachRecordOnceWhateverTheBoundaries) {
  EXPECT_THAT(admit(slice(0, 3)).value(), ElementsAre(0, 1, 2));
  EXPECT_THAT(admit(slice(0, 3)).value(), IsEmpty());
  EXPECT_THAT(admit(slice(1, 7)).value(), ElementsAre(3, 5, 6));
  EXPECT_THAT(admit(slice(2, 5)).value(), IsEmpty());
  EXPECT_THAT(admit(slice(4, 8)).value(), ElementsAre(7));
  EXPECT_THAT(admit(slice(0, 1, one)).value(), ElementsAre(0));

  const auto cut = progress.begin_cut();
  EXPECT_EQ(cut->head.next, (Positions{{zero, {.offset = 8}}, {one, {.offset = 1}}}));
  EXPECT_EQ(cut->counts.emitted[plan.steps[0].ports[0]], 8);
  EXPECT_EQ(cut->counts.emitted[plan.steps[0].dead_letter], 1);
  EXPECT_EQ(progress.begin_cut()->counts.emitted, zero_counts(plan).emitted);
}

TEST_F(Progress, ItsClockNeverGoesBack) {
  EXPECT_EQ(progress.advance_clock(100), 100);
  EXPECT_EQ(progress.advance_clock(50), 100);
}

// --- Slice codec ---

class SliceCodec : public OneShard {
 protected:
  Slice decode(std::string encoded) { return decode_slice(std::move(encoded), plan, fields); }

  FieldReader fields{plan};
  const std::string bytes = encode_slice(slice(2, 6), plan);
};

TEST_F(SliceCodec, RoundTrips) {
  const Slice decoded = decode(bytes);
  EXPECT_EQ(encode_slice(decoded, plan), bytes);
  EXPECT_EQ(decoded.job, head.job);
  ASSERT_THAT(keyed_offsets(decoded), ElementsAre(2, 3, 5));

  const auto& events = decoded.batch->ports[*step.inlet];
  const Event& event = *events[1];
  EXPECT_EQ(event.value, R"({"k":3,"t":30})");
  EXPECT_EQ(event.record->value, R"({"k":3,"t":30,"note":"n3"})");
  EXPECT_EQ(event.record->timestamp, 4);
  EXPECT_EQ(find_header(event.record->headers, "h"), "v");
  EXPECT_EQ(event.meta[0].text(), "n3");
  EXPECT_EQ(event.timing->time, 30);
  EXPECT_EQ(event.timing->latest_before, 20);
  EXPECT_TRUE(is_null(event.record->key));
  EXPECT_FALSE(is_null(events[0]->record->key));
  EXPECT_EQ(decoded.batch->ports[plan.steps[0].dead_letter].at(0)->rejection->reason,
            "invalid-json");
  EXPECT_EQ(decoded.batch->marks.at(0).latest, 50);
  EXPECT_EQ(decoded.batch->marks.at(0).complete_until, 77);
}

TEST_F(SliceCodec, RefusesEveryTruncation) {
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decode(bytes.substr(0, size)), FormatError) << size;
}

TEST_F(SliceCodec, ADamagedByteGivesASliceOrAFormatErrorAndNothingElse) {
  size_t refused = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    for (const int flipped : {0x01, 0x10, 0xFF}) {
      std::string damaged = bytes;
      damaged[at] = static_cast<char>(damaged[at] ^ flipped);
      try {
        decode(damaged);
      } catch (const FormatError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 0);
}

// --- Ledger ---

class LedgerOfCuts : public OneShard {
 protected:
  std::shared_ptr<Cut> cut(ShardId shard, int64_t taken) const {
    auto made = std::make_shared<Cut>(Cut{.shard = shard, .head = head});
    made->head.next[zero].offset = taken;
    made->counts = zero_counts(plan);
    made->counts.taken.back() = taken;
    return made;
  }
  int64_t taken() const { return ledger.totals().back().in; }

  Ledger ledger{plan};
};

TEST_F(LedgerOfCuts, CountsACutOnlyOnceItIsConfirmed) {
  ledger.propose({cut(0, 1), cut(1, 10)});
  EXPECT_EQ(taken(), 0);
  ledger.confirm();
  ledger.confirm();
  EXPECT_EQ(taken(), 11);
}

TEST_F(LedgerOfCuts, AfterAnUnknownOutcomeCountsTheCutsWhoseHeadsWereRecovered) {
  ledger.propose({cut(0, 1), cut(1, 10), cut(2, 100)});
  const std::map<ShardId, Head> recovered{{0, head}, {1, cut(1, 10)->head}};
  ledger.resolve(recovered);
  EXPECT_EQ(taken(), 10);
  ledger.resolve(recovered);
  ledger.confirm();
  EXPECT_EQ(taken(), 10);
}

// --- StepClock ---

class Clocks : public OneShard {
 protected:
  static constexpr Millis start = 1'000'000;
  static constexpr Millis idle_after = 10'000;

  Clocks() { head.next = {{zero, {}}, {one, {}}}; }

  StepClock open() const { return {plan, step, 0, head, start, true}; }

  void mark(StepClock& clock, const Input& input, Millis latest, Millis complete_until = never,
            Millis now = start) const {
    const Range range{input};
    const TimeMark marks[] = {{&range, *step.inlet, latest, complete_until}};
    clock.advance(marks, now);
  }
};

TEST_F(Clocks, TheWatermarkTrailsTheSlowestPartitionAndNeverGoesBack) {
  StepClock clock = open();
  mark(clock, zero, 500);
  EXPECT_EQ(clock.watermark(), never);
  mark(clock, one, 200);
  EXPECT_EQ(clock.watermark(), 190);
  mark(clock, one, 100);
  EXPECT_EQ(clock.watermark(), 190);
  mark(clock, one, 900);
  EXPECT_EQ(clock.watermark(), 490);
}

TEST_F(Clocks, ASilentPartitionIsIdleOnlyOnceReadToItsEnd) {
  StepClock clock = open();
  const Millis later = start + idle_after;
  mark(clock, zero, 500, later, later);
  mark(clock, one, never, later - 1, later);
  EXPECT_EQ(clock.watermark(), never);
  EXPECT_EQ(clock.complete_until(), later - 1);
  mark(clock, one, never, later, later);
  EXPECT_EQ(clock.watermark(), 490);
  EXPECT_FALSE(clock.is_idle());
}

TEST_F(Clocks, AnEventFromTheFutureMovesTimeOnlyToTheClock) {
  StepClock clock = open();
  mark(clock, zero, start * 2);
  mark(clock, one, start * 2);
  EXPECT_EQ(clock.watermark(), start - 10);
}

TEST_F(Clocks, AnEventIsLateByItsOwnPartition) {
  StepClock clock = open();
  mark(clock, zero, 500);
  EXPECT_TRUE(clock.is_late(zero, {.time = 489}));
  EXPECT_FALSE(clock.is_late(zero, {.time = 490}));
  EXPECT_FALSE(clock.is_late(one, {.time = 1}));
  EXPECT_TRUE(clock.is_late(one, {.time = 1, .latest_before = 12}));
}

TEST_F(Clocks, TheHeadCarriesTimeOverARestart) {
  StepClock clock = open();
  mark(clock, zero, 500);
  mark(clock, one, 200);
  clock.store(head);
  StepClock restored = open();
  EXPECT_EQ(restored.watermark(), 190);
  EXPECT_TRUE(restored.is_late(zero, {.time = 489}));
}

// --- Failures ---

Failure failure(Remedy remedy) {
  return {remedy, "cause"};
}

TEST(RetryPolicy, PausesLongerEachTimeUpToASecondUnlessForgiven) {
  RetryPolicy policy;
  for (const Millis pause : {50, 100, 200, 400, 800, 1'000, 1'000}) {
    EXPECT_TRUE(policy.retry(failure(Remedy::restart_run), 0));
    EXPECT_FALSE(policy.may_try(pause - 1));
    EXPECT_TRUE(policy.may_try(pause));
  }
  policy.retry(failure(Remedy::restart_source), 0);
  EXPECT_TRUE(policy.may_try(200));
  policy.forgive();
  EXPECT_TRUE(policy.may_try(0));
}

TEST(RetryPolicy, HaltsAtTheThirdStrikeUnlessFiveQuietMinutesPass) {
  for (const Millis quiet : {300'000, 300'001}) {
    RetryPolicy policy;
    EXPECT_TRUE(policy.retry(failure(Remedy::restart_few_times), 0));
    EXPECT_TRUE(policy.retry(failure(Remedy::rebuild_state), 0));
    EXPECT_EQ(policy.retry(failure(Remedy::restart_few_times), quiet), quiet > 300'000);
  }
  EXPECT_FALSE(RetryPolicy().retry(failure(Remedy::halt), 0));
  EXPECT_FALSE(RetryPolicy().retry(failure(Remedy::refuse), 0));
}

TEST(StallAlarm, SoundsAfterThreeSecondsAndThenEveryTen) {
  StallAlarm alarm;
  std::vector<Millis> alarms;
  for (Millis now = 0; now <= 25'000; now += 500) {
    if (const auto stalled = alarm.note_failure(0, now)) alarms.push_back(*stalled);
  }
  EXPECT_THAT(alarms, ElementsAre(3'000, 13'000, 23'000));
}

TEST(StallAlarm, StartsAgainAfterProgressOrALongQuiet) {
  StallAlarm alarm;
  EXPECT_FALSE(alarm.note_failure(0, 0));
  EXPECT_FALSE(alarm.note_failure(1, 3'000));
  EXPECT_FALSE(alarm.note_failure(1, 60'000));
  EXPECT_EQ(alarm.note_failure(1, 63'000), 3'000);
}

// --- Targets ---

TEST(DescribeTarget, ReadsLimitsAndLeavesAMargin) {
  const Target target = describe_target("t", 3,
                                        {{"max.message.bytes", "2048"},
                                         {"cleanup.policy", "delete"},
                                         {"retention.ms", "86400000"},
                                         {"message.timestamp.after.max.ms", "1000"}});
  EXPECT_EQ(target.partitions, 3);
  EXPECT_EQ(target.max_bytes, 2048);
  EXPECT_FALSE(target.needs_key);
  EXPECT_EQ(target.max_age, 86'340'000);
  EXPECT_EQ(target.max_lead, 900);
}

TEST(DescribeTarget, RetentionCountsOnlyWhereTimestampsDeleteRecords) {
  const auto with = [](const std::string& name, const std::string& value) {
    return describe_target("t", 1, {{name, value}, {"retention.ms", "1000"}});
  };
  EXPECT_EQ(with("cleanup.policy", "compact,delete").max_age, 900);
  EXPECT_TRUE(with("cleanup.policy", "compact,delete").needs_key);
  EXPECT_GT(with("cleanup.policy", "compact").max_age, forever / 2);
  EXPECT_GT(with("message.timestamp.type", "LogAppendTime").max_age, forever / 2);
  EXPECT_GT(with("retention.ms", "-1").max_age, forever / 2);
}

TEST(Budget, ItsSharesFitAndAllGrowWithIt) {
  for (size_t bytes = 8 << 20; bytes < size_t{1} << 40; bytes += bytes / 3) {
    const Budget budget(bytes);
    const Budget larger(2 * bytes);
    EXPECT_LE(budget.state + budget.store_buffers + budget.window + 2 * budget.uncut +
                  budget.kafka_queues,
              bytes);
    EXPECT_GT(larger.uncut, budget.uncut);
    EXPECT_GT(larger.window, budget.window);
    EXPECT_GT(larger.state, budget.state);
  }
}

}  // namespace
}  // namespace weir::testing
