#include <random>
#include <thread>

#include "bench/kafka/producer.hpp"
#include "tests/support/click_oracle.hpp"
#include "tests/support/job_test.hpp"
#include "tests/support/seed.hpp"

namespace weir::testing {
namespace {

constexpr int input_partitions = 8;
constexpr const char* input = "click-topic";

class ClickJob : public KafkaJobTest {
 protected:
  ClickJob() {
    config_ = click_job_yaml;
    // A group of its own keeps each test from the offsets and the changelog of the one before.
    set("jobs.click-to-product.group-id", job_);
    recreate(input, input_partitions);
    for (const std::string& topic : output_topics_) recreate(topic, 4);
  }

  void recreate(const std::string& topic, int partitions) {
    broker_.delete_topic(topic);
    broker_.create_topic(topic, partitions);
  }

  /// Sends the next `count` clicks.
  void feed(uint64_t count) {
    bench::Producer producer(Broker::address(), input);
    clicks_.send(producer, input_partitions, clicks_.count, clicks_.count + count);
    clicks_.count += count;
  }

  std::string difference_from_oracle() {
    Outputs outputs;
    for (const std::string& topic : output_topics_) outputs[topic] = broker_.read_values(topic);
    return difference(click_oracle(clicks_), std::move(outputs));
  }

  const Strings output_topics_ = {"product-a", "product-b",        "product-c",
                                  "product-d", "unknown-platform", "click-to-product.dead-letter"};
  bench::Clicks clicks_{.seed = test_seed()};
};

TEST_F(ClickJob, YamlMatchesTheOracle) {
  feed(50'000);
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_EQ(difference_from_oracle(), "");
}

TEST_F(ClickJob, IniMatchesTheOracleAndYamlCarriesOnFromIt) {
  config_ = click_job_ini;
  feed(50'000);
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_EQ(difference_from_oracle(), "");

  config_ = click_job_yaml;
  feed(10'000);
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_EQ(difference_from_oracle(), "");
}

// Each portion repeats thousands of clicks of earlier ones, so any key lost in a kill or a restore
// shows as extra output.
TEST_F(ClickJob, MatchesTheOracleAfterTenKills) {
  constexpr uint64_t total = 2'000'000;
  constexpr uint64_t portion = 110'000;
  std::mt19937_64 random(clicks_.seed);

  for (int kill = 1; kill <= 10; ++kill) {
    feed(portion);
    const int64_t logged = broker_.written(changelog_);
    WeirProcess weir(arguments());
    if (kill % 4 == 0) {
      weir.run_until("recovery begins", [&] { return broker_.written(changelog_) > logged; });
    } else {
      // Only this process can commit the newest portion.
      const auto earlier = static_cast<int64_t>(clicks_.count - portion);
      weir.run_until("it commits", [&] { return broker_.consumed(job_, input) > earlier; });
      // Held still while more arrives, or it would keep up and be idle when the kill comes.
      weir.signal(SIGSTOP);
      feed(portion);
      const int64_t written = broker_.written("product-a");
      weir.signal(SIGCONT);
      weir.run_until("it writes more", [&] { return broker_.written("product-a") > written; });
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 100));
    ASSERT_TRUE(exited(weir.stop(SIGKILL), 128 + SIGKILL));
    // The first of these comes before a kill in recovery, which so cuts a full restore short.
    if (kill % 3 == 0) std::filesystem::remove_all(state_);
  }

  feed(total - clicks_.count);
  ASSERT_TRUE(exited(run_to_end(), 0));
  EXPECT_EQ(difference_from_oracle(), "");
}

}  // namespace
}  // namespace weir::testing
