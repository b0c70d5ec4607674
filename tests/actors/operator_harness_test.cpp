#include "actors/testing/operator_harness.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include "actors/api/operator.hpp"
#include "config/load.hpp"
#include "messages/number.hpp"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

/// Halves even numbers, sets odd ones aside, and throws at negative ones.
class Halver final : public api::StatelessOperator {
 public:
  Halver(Expression number, api::Port odd) : number_(std::move(number)), odd_(odd) {}

  void on_event(const Event& event, api::Output& output) override {
    const int64_t number = exact_integer(output.evaluate(number_, event)).value();
    if (number < 0) throw std::range_error("a negative number");
    if (number % 2 != 0) return output.emit(odd_, event);
    output.emit(api::out, event, fmt::format(R"({{"half":{}}})", number / 2));
  }

 private:
  Expression number_;
  api::Port odd_;
};

StepType halve() {
  return api::stateless_step("halve", [](StepOptions& options) -> api::MakeStateless {
    options.require("number");
    const auto number = options.expression("number");
    const api::Port odd = options.add_port("odd");
    return [=] { return std::make_unique<Halver>(*number, odd); };
  });
}

/// Reports how many events a key had within `wait` of its first. Throws at a count of three.
class Batcher final : public api::KeyedOperator {
 public:
  Batcher(KeyedStore& store, Millis wait, size_t open)
      : count_(store, "count"), wait_(wait), open_(open) {}

  void on_event(const Event& /*event*/, api::Context& context) override {
    const int64_t count = count_.get().value_or(0);
    count_.set(count + 1);
    if (count > 0) return;
    context.set_timer(context.clock(), context.time() + wait_);
    context.count(open_, 1);
  }

  void on_timer(TimeDomain /*domain*/, api::Context& context) override {
    const int64_t count = count_.get().value();
    count_.clear();
    context.count(open_, -1);
    if (count == 3) throw std::runtime_error("three is a crowd");
    context.emit_new(api::out, fmt::format(R"({{"k":{},"count":{}}})", context.key_json(), count),
                     context.time());
  }

 private:
  ValueState<int64_t> count_;
  Millis wait_;
  size_t open_;
};

StepType batch() {
  return api::keyed_step("batch", [](StepOptions& options) -> api::MakeKeyed {
    const Millis wait = options.duration("wait").value_or(1'000);
    const size_t open = options.add_counter("open");
    return [=](KeyedStore& store) { return std::make_unique<Batcher>(store, wait, open); };
  });
}

/// Holds left events until a right one releases them, or for a second.
class Gate final : public api::TwoInputOperator {
 public:
  Gate(KeyedStore& store, api::Port expired) : held_(store, "held"), expired_(expired) {}

  void on_event(api::Side side, const Event& event, api::Context& context) override {
    if (side == api::Side::right) return release(api::out, context);
    if (held_.empty()) context.set_timer(TimeDomain::processing, context.now() + 1'000);
    held_.add(std::string(context.pack(event)));
  }
  void on_timer(TimeDomain /*domain*/, api::Context& context) override {
    release(expired_, context);
  }

 private:
  void release(api::Port port, api::Context& context) {
    held_.for_each([&](const std::string& packed) { context.emit(port, context.unpack(packed)); });
    held_.clear();
  }

  ListState<std::string> held_;
  api::Port expired_;
};

StepType gate() {
  return api::two_input_step("gate", [](StepOptions& options) -> api::MakeTwoInput {
    const api::Port expired = options.add_port("expired");
    return [=](KeyedStore& store) { return std::make_unique<Gate>(store, expired); };
  });
}

TEST(OperatorHarness, AStatelessOperatorWritesToItsPortsAndMayThrow) {
  OperatorHarness harness(halve(), "number: n");
  for (const char* event : {R"({"n":8})", R"({"n":3})", R"({"n":-2})", R"({"n":2})"})
    harness.push(event);
  harness.expect("out", {R"({"half": 4})", R"({"half": 1.0})"});
  harness.expect("odd", {R"({"n":3})"});
  const DeadLetter letter = harness.take_dead_letters().at(0);
  EXPECT_EQ(letter.reason, "operator-failed");
  EXPECT_EQ(letter.message, "a negative number");
  EXPECT_EQ(harness.count("in"), 4);
}

TEST(OperatorHarness, StateAndProcessingTimersSurviveARestoreOnEitherBackend) {
  for (const std::string backend : {"leveldb", "memory"}) {
    OperatorHarness harness(batch(), "{key: k, wait: 1m, state: " + backend + "}");
    harness.push(R"({"k":"a"})");
    harness.advance_clock(59'999);
    harness.snapshot_and_restore();
    harness.push(R"({"k":"a"})");
    harness.push(R"({"k":"b"})");
    harness.expect("out", {});
    EXPECT_EQ(harness.count("open"), 2);

    harness.advance_clock(1);
    harness.expect("out", {R"({"k":"a","count":2})"});
    harness.snapshot_and_restore();
    harness.end();
    harness.expect("out", {R"({"k":"b","count":1})"});
    EXPECT_EQ(harness.count("open"), 0);
  }
}

TEST(OperatorHarness, OnlyTheWatermarkFiresEventTimersAndMakesEventsLate) {
  OperatorHarness harness(batch(), R"(
      key: k
      clock: event
      time: t)");
  harness.push(R"({"k":1,"t":5000})");
  harness.push(R"({"k":2,"t":90000})");
  harness.advance_clock(3'600'000);
  harness.advance_watermark(5'999);
  harness.expect("out", {});
  harness.advance_watermark(6'000);
  const TopicRecord record = harness.take().at(0);
  EXPECT_EQ(record.key, "1");
  EXPECT_EQ(record.timestamp, 6'000);

  harness.push(R"({"k":1,"t":5999})");
  harness.push(R"({"k":1,"t":6000})");
  harness.expect("late", {R"({"k":1,"t":5999})"});
}

TEST(OperatorHarness, ATimerThatThrowsMakesADeadLetterAndTheNextStillFires) {
  OperatorHarness harness(batch(), "key: k");
  for (const int key : {1, 1, 1, 2}) harness.push(fmt::format(R"({{"k":{}}})", key));
  harness.advance_clock(1'000);
  EXPECT_EQ(harness.take_dead_letters().at(0).message, "three is a crowd");
  harness.expect("out", {R"({"k":2,"count":1})"});
}

TEST(OperatorHarness, ATwoInputOperatorKeepsWholeRecordsInState) {
  OperatorHarness harness(gate(), "left-key: order\nright-key: paid");
  harness.push_record("left", {R"({"order": 1})", "key", {{"h", "v"}}, 5});
  harness.push_left(R"({"order":2})");
  harness.snapshot_and_restore();
  harness.push_right(R"({"paid":1})");
  const TopicRecord record = harness.take().at(0);
  EXPECT_EQ(std::tie(record.value, record.key, record.headers, record.timestamp),
            std::tuple(R"({"order": 1})", "key", Headers{{"h", "v"}}, 5));
  harness.advance_clock(1'000);
  harness.expect("expired", {R"({"order":2})"});
}

TEST(OperatorHarness, FailsTheTestReadably) {
  OperatorHarness harness(halve(), "number: n");
  harness.push(R"({"n":8})");
  EXPECT_NONFATAL_FAILURE(harness.expect("out", {R"({"half":3})"}),
                          "On port out:\n  missing     {\"half\":3}\n  unexpected  {\"half\":4}");
  EXPECT_NONFATAL_FAILURE(OperatorHarness(halve(), "number: n").push(R"({"n":-1})"),
                          "a negative number");
  EXPECT_THAT([&] { harness.take("od"); },
              ThrowsMessage<std::invalid_argument>(HasSubstr(R"(did you mean "odd"?)")));
  EXPECT_THAT([] { OperatorHarness(halve(), "numbr: n"); },
              ThrowsMessage<ConfigError>(HasSubstr(R"(did you mean "number"?)")));
}

TEST(JobDriver, ATimerOfALaterStageWaitsForAPartitionThatLags) {
  JobDriver job(R"(
jobs:
  job:
    steps:
      in: {type: source, topic: in}
      once: {type: dedup, input: in, key: id, ttl: 1h}
      batch: {type: batch, input: once, key: k}
      out: {type: sink, input: batch, topic: out}
)",
                {.topics = {{"in", {.partitions = 2}}}}, {batch()});
  job.push("in", R"({"id":1,"k":"a"})");
  job.settle();
  job.hold("in", 1);
  job.push("in", R"({"id":2,"k":"a"})", 1);
  job.advance(60'000);
  EXPECT_THAT(job.take_values("out"), IsEmpty());
  job.release("in", 1);
  EXPECT_THAT(job.take_values("out"), ElementsAre(R"({"k":"a","count":2})"));

  job.push("in", R"({"id":3,"k":"b"})");
  job.advance(999);
  EXPECT_THAT(job.take_values("out"), IsEmpty());
  job.advance(1);
  EXPECT_THAT(job.take_values("out"), ElementsAre(R"({"k":"b","count":1})"));
}

}  // namespace
}  // namespace weir::testing
