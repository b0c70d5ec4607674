#include "actors/testing/job_driver.hpp"

#include <fstream>
#include <future>

#include <spdlog/spdlog.h>

#include "actors/node.hpp"
#include "actors/standard_types.hpp"
#include "actors/testing/json_text.hpp"
#include "actors/testing/memory_stage.hpp"
#include "config/load.hpp"

namespace weir::testing {
namespace {

/// Enough for batches to overtake each other.
constexpr unsigned threads = 2;
constexpr auto poll_interval = std::chrono::microseconds(100);

Jobs stages_of_only_job(Plan& plan, const Clock& clock) {
  if (plan.jobs.size() != 1) {
    throw Failure(Remedy::refuse, "a test runs one job, but the config has {}; name one",
                  plan.jobs.size());
  }
  plan.jobs.front().commit_interval = 1;
  return make_jobs(plan, threads, clock);
}

}  // namespace

/// All that a crash loses.
struct JobDriver::Process {
  Process(JobDriver& driver, const std::function<void(Head&)>& edit_head) {
    for (Job& job : driver.jobs_)
      stages.emplace_back(job, driver.topics_, driver.state_dir_.path(), edit_head);
    for (size_t stage = 0; stage < stages.size(); ++stage)
      node.start(driver.jobs_[stage], stages[stage].membership());
    outcome = std::async(std::launch::async, [this] { return node.wait([] {}); });
  }

  ~Process() {
    for (MemoryStage& stage : stages) stage.kill();
    outcome.wait();
  }

  std::deque<MemoryStage> stages;
  Node node{threads, std::nullopt};
  std::shared_future<std::optional<Failure>> outcome;
};

Plan plan_from_yaml(std::string_view yaml, std::vector<StepType> step_types) {
  const ScratchDir dir;
  const auto file = dir.path() / "job.yaml";
  std::ofstream(file) << yaml;
  return load_plan(file, {.step_types = with_standard_types(std::move(step_types))});
}

DeadLetter read_dead_letter(const TopicRecord& record) {
  const std::string& json = record.value.value();
  return {string_member(json, "reason"), string_member(json, "message"),
          string_member(json, "step"), json};
}

JobDriver::JobDriver(Plan plan, DriverOptions options)
    : batch_size_(std::max<size_t>(options.batch_size, 1)),
      now_(options.start_time),
      jobs_(stages_of_only_job(plan, [this] { return now(); })),
      topics_(plan.jobs.front(), std::move(options.topics)) {
  // Every start would otherwise be logged.
  if (spdlog::get_level() == spdlog::level::info) spdlog::set_level(spdlog::level::warn);
  restart({});
}

JobDriver::JobDriver(std::string_view yaml, DriverOptions options, std::vector<StepType> step_types)
    : JobDriver(plan_from_yaml(yaml, std::move(step_types)), std::move(options)) {}

JobDriver::~JobDriver() = default;

std::string JobDriver::topic_of(const std::string& source) const {
  for (const Step& step : plan().steps) {
    const auto* spec = std::get_if<SourceSpec>(&step.spec);
    if (spec != nullptr && step.name == source) return spec->topics.front();
  }
  return source;
}

void JobDriver::push_record(const std::string& source, TopicRecord record) {
  if (ended_) throw std::invalid_argument("nothing can be pushed after the end of input");
  if (!record.timestamp) record.timestamp = now();
  topics_.push(topic_of(source), std::move(record));
  settled_ = false;
}

void JobDriver::push(const std::string& source, std::string value, int32_t partition) {
  push_record(source, {.value = std::move(value), .partition = partition});
}

void JobDriver::hold(const std::string& source, int32_t partition) {
  topics_.hold({topic_of(source), partition}, true);
}

void JobDriver::release(const std::string& source, int32_t partition) {
  topics_.hold({topic_of(source), partition}, false);
  settled_ = false;
}

std::optional<Failure> JobDriver::work() {
  for (MemoryStage& stage : process_->stages) {
    topics_.publish(ended_ ? forever : now());
    stage.feed(batch_size_);
    while (!stage.is_settled()) {
      if (process_->outcome.wait_for(poll_interval) == std::future_status::ready)
        return process_->outcome.get().value_or(Failure(Remedy::halt, "the job ended by itself"));
    }
  }
  return std::nullopt;
}

void JobDriver::settle() {
  if (settled_) return;
  if (const auto failure = work()) throw Failure(*failure);
  for (auto& [topic, records] : topics_.take_output())
    std::ranges::move(records, std::back_inserter(untaken_[topic]));
  settled_ = true;
}

void JobDriver::advance(Millis duration) {
  settle();
  now_ += duration;
  settled_ = false;
  settle();
}

void JobDriver::end() {
  ended_ = true;
  settled_ = false;
  settle();
}

void JobDriver::restart(const std::function<void(Head&)>& edit_head) {
  process_.reset();
  process_ = std::make_unique<Process>(*this, edit_head);
  settled_ = false;
}

void JobDriver::crash() {
  restart({});
}

void JobDriver::restart_at_watermark(const std::string& step, Millis time) {
  settle();
  restart([&](Head& head) {
    Millis& watermark = head.event_times[step].watermark;
    watermark = std::max(watermark, time);
  });
}

void JobDriver::crash_before_commit(ShardId survivors, size_t stage) {
  process_->stages.at(stage).kill_in_commit(survivors);
  work();  // A failure of the job's own comes back with the next settle().
  crash();
}

std::vector<TopicRecord> JobDriver::take(const std::string& topic) {
  settle();
  auto taken = untaken_.extract(topic);
  return taken ? std::move(taken.mapped()) : std::vector<TopicRecord>{};
}

std::vector<std::string> JobDriver::take_values(const std::string& topic) {
  std::vector<std::string> values;
  for (TopicRecord& record : take(topic))
    values.push_back(std::move(record.value).value_or("null"));
  return values;
}

std::vector<DeadLetter> JobDriver::take_dead_letters() {
  std::vector<DeadLetter> letters;
  for (const TopicRecord& record : take(plan().dead_letter_topic))
    letters.push_back(read_dead_letter(record));
  return letters;
}

RecordsByTopic JobDriver::take_all() {
  settle();
  return std::exchange(untaken_, {});
}

std::vector<StepTotals> JobDriver::ledger() {
  settle();
  return ledgers_of(jobs_).front().second;
}

Figures JobDriver::figures(const std::string& step) {
  const std::vector<StepTotals> totals = ledger();
  const auto found = std::ranges::find(totals, step, &StepTotals::step);
  if (found == totals.end()) throw std::invalid_argument("the job has no step " + step);
  return figures_of(*found);
}

}  // namespace weir::testing
