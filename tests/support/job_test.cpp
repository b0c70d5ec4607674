#include "tests/support/job_test.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace weir::testing {
namespace {

std::vector<Json> parse_all(const Strings& texts) {
  return {texts.begin(), texts.end()};
}

std::string indented(const std::string& lines) {
  return boost::replace_all_copy("\n" + lines, "\n", "\n    ");
}

}  // namespace

std::string event(int id) {
  return R"({"id":)" + std::to_string(id) + "}";
}

Strings events(int from, int to) {
  Strings all;
  for (int id = from; id < to; ++id) all.push_back(event(id));
  return all;
}

Strings reasons(const std::vector<Json>& dead_letters) {
  Strings all;
  for (const Json& letter : dead_letters) all.push_back(letter.string("/reason"));
  return all;
}

::testing::AssertionResult exited(const Exit& exit, int code, const std::string& mention) {
  if (exit.code == code && exit.log.find(mention) != std::string::npos) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "weir exited with " << exit.code << " and logged:\n"
                                       << exit.log;
}

void JobTest::define_job(const std::string& steps) {
  define_jobs("JOB:\n  steps:" + indented(steps));
}

void JobTest::define_jobs(const std::string& jobs) {
  // Only a run on files goes without the variable, and that connects to nothing.
  const std::string kafka = "kafka:\n  bootstrap-servers: ${KAFKA_BOOTSTRAP_SERVERS:-localhost}\n";
  config_ = directory_.write("job.yaml", expand(kafka + "jobs:" + indented(jobs) + "\n"));
}

std::string JobTest::expand(std::string text) const {
  boost::replace_all(text, "JOB", job_);
  return text;
}

void JobTest::set(const std::string& key, const std::string& value) {
  settings_[expand(key)] = value;
}

Strings JobTest::command_line(const std::string& command, const Strings& more) const {
  Strings all = {command, config_};
  for (const auto& [key, value] : settings_) {
    all.insert(all.end(), {"--set", std::string(key).append("=").append(value)});
  }
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

Strings JobTest::arguments(const Strings& more) const {
  Strings all = command_line("run", more);
  all.insert(all.end(), {"--state-dir", state_});
  return all;
}

KafkaJobTest::KafkaJobTest() {
  set("kafka.consumer.session.timeout.ms", "2000");
}

void KafkaJobTest::create_topics(int input_partitions, const bench::Settings& output_configs) {
  broker_.create_topic(in_, input_partitions);
  broker_.create_topic(out_, 1, output_configs);
}

Exit KafkaJobTest::run_to_end() const {
  return WeirProcess(arguments({"--until-end"})).wait();
}

void KafkaJobTest::catch_up(WeirProcess& weir) {
  const int64_t end = broker_.written(in_);
  weir.run_until("the input is committed", [&] { return broker_.consumed(job_, in_) >= end; });
}

::testing::AssertionResult KafkaJobTest::process(const Strings& values) const {
  Broker::send_values(in_, values);
  return exited(run_to_end(), 0);
}

std::string KafkaJobTest::difference_from(const Strings& expected) {
  return difference({{out_, expected}}, {{out_, broker_.read_values(out_)}});
}

std::vector<Json> KafkaJobTest::dead_letters() {
  return parse_all(broker_.read_values(dead_letter_topic_));
}

Strings FileJobTest::arguments_for(const std::filesystem::path& input) const {
  return arguments(
      {"--input", source_ + "=" + input.string(), "--output-dir", output_, "--summary", summary_});
}

Exit FileJobTest::run_on(const std::filesystem::path& input) const {
  return WeirProcess(arguments_for(input)).wait();
}

Strings FileJobTest::lines_of(const std::string& topic) const {
  return read_lines(output_ / (topic + ".jsonl"));
}

std::vector<Json> FileJobTest::dead_letters() const {
  return parse_all(lines_of(dead_letter_topic_));
}

Json FileJobTest::ledger() const {
  return Json(read_file(summary_));
}

}  // namespace weir::testing
