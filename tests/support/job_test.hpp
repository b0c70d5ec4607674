#pragma once

#include <gmock/gmock.h>

#include <csignal>
#include <map>
#include <string>

#include "tests/support/broker.hpp"
#include "tests/support/json.hpp"
#include "tests/support/temp_dir.hpp"
#include "tests/support/weir_process.hpp"

// Fixtures that run a job through the weir binary.

namespace weir::testing {

inline constexpr const char* click_job_yaml = WEIR_SOURCE_DIR "/config/jobs/click-to-product.yaml";
inline constexpr const char* click_job_ini = WEIR_SOURCE_DIR "/config/jobs/click-to-product.ini";

/// Steps for define_job, from JOB-in to JOB-out. The second passes the first event of each `id`.
inline constexpr const char* copy_steps = R"(
  events: {type: source, topic: JOB-in}
  write: {type: sink, input: events, topic: JOB-out})";
inline constexpr const char* dedup_steps = R"(
  events: {type: source, topic: JOB-in}
  once: {type: dedup, input: events, key: id, ttl: 7d}
  write: {type: sink, input: once, topic: JOB-out})";

/// {"id":N}
std::string event(int id);
/// Those with an id in [from, to).
Strings events(int from, int to);

/// The `reason` of each dead letter.
Strings reasons(const std::vector<Json>& dead_letters);

/// Whether weir exited with this code and logged `mention`.
::testing::AssertionResult exited(const Exit& exit, int code, const std::string& mention = "");

class JobTest : public ::testing::Test {
 protected:
  /// Writes the config: one job with these YAML steps. JOB stands for its name.
  void define_job(const std::string& steps);
  /// Writes the config from the YAML under `jobs`.
  void define_jobs(const std::string& jobs);
  /// Replaces JOB with the job's name.
  std::string expand(std::string text) const;

  /// Passes `--set KEY=VALUE` to later runs. JOB stands for the job's name in the key.
  void set(const std::string& key, const std::string& value);
  /// `COMMAND CONFIG`, the settings, and then `more`.
  Strings command_line(const std::string& command, const Strings& more = {}) const;
  /// The same for `run`, with the state directory.
  Strings arguments(const Strings& more = {}) const;

  TempDir directory_;
  std::filesystem::path config_ = directory_ / "job.yaml";
  std::filesystem::path state_ = directory_ / "state";
  const std::string job_ = unique_name();
  const std::string in_ = job_ + "-in";
  const std::string out_ = job_ + "-out";
  const std::string dead_letter_topic_ = job_ + ".dead-letter";

 private:
  /// Tests run side by side, and leave the default port alone.
  std::map<std::string, std::string> settings_{{"node.http", "off"}};
};

/// A job on the test broker. A dead node's session ends after two seconds.
class KafkaJobTest : public JobTest {
 protected:
  KafkaJobTest();

  /// Creates JOB-in and JOB-out.
  void create_topics(int input_partitions = 1, const bench::Settings& output_configs = {});
  /// Runs weir with --until-end.
  Exit run_to_end() const;
  /// Waits until the running job has committed all that is in JOB-in.
  void catch_up(WeirProcess& weir);
  /// Sends values and runs the job to the end of them.
  ::testing::AssertionResult process(const Strings& values) const;
  /// Empty if JOB-out has just these values.
  std::string difference_from(const Strings& expected);
  std::vector<Json> dead_letters();

  Broker broker_;
  const std::string changelog_ = job_ + ".changelog";
};

/// A job with no broker, whose source step `source_` reads a file.
class FileJobTest : public JobTest {
 protected:
  Strings arguments_for(const std::filesystem::path& input) const;
  Exit run_on(const std::filesystem::path& input) const;

  Strings lines_of(const std::string& topic) const;
  std::vector<Json> dead_letters() const;
  /// The last run's --summary.
  Json ledger() const;

  std::string source_ = "events";
  const std::filesystem::path output_ = directory_ / "output";
  const std::filesystem::path summary_ = directory_ / "summary.json";
};

}  // namespace weir::testing
