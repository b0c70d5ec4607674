#include "actors/monitor/monitor.hpp"

#include "actors/log.hpp"
#include "actors/monitor/recent_events.hpp"
#include "state/seen_records.hpp"

namespace weir {
namespace {

constexpr size_t timestamps_per_batch = 16;
constexpr Millis measure_interval = 2'000;

template <class Number>
StepFigures<Number> figures_of(const JobPlan& plan, const Counts& counts, Number divisor) {
  StepFigures<Number> figures;
  for (const StepTotals& totals : totals_of(plan, counts)) {
    auto& step = figures[totals.step];
    step["in"] = static_cast<Number>(totals.in) / divisor;
    for (const auto* list : {&totals.ports, &totals.counters}) {
      for (const auto& [name, count] : *list) step[name] = static_cast<Number>(count) / divisor;
    }
  }
  return figures;
}

int64_t stored_keys(const JobPlan& plan, LocalState& state, ShardId shard) {
  const auto stored = state.stored(shard);
  if (!stored || !stored->head) return 0;
  int64_t keys = 0;
  for (const Step& step : plan.steps) {
    if (!step.holds_state() || !std::holds_alternative<DedupSpec>(step.spec)) continue;
    const uint32_t epoch = stored->head->keyed_steps.at(step.name).epoch;
    const Catalog catalog = SeenRecords(state.reader(shard, {step.name, epoch}), 1).catalog();
    for (const GenerationInfo& generation : catalog.generations) keys += generation.keys;
  }
  return keys;
}

}  // namespace

TimestampSample::TimestampSample(std::span<const Record> records) {
  const size_t stride = records.size() / timestamps_per_batch + 1;
  for (size_t first = 0; first < records.size(); first += stride) {
    const size_t count = std::min(stride, records.size() - first);
    const Millis timestamp = records[first + count / 2].timestamp;
    if (timestamp > 0) weighted.emplace_back(timestamp, count);
  }
}

Monitor::Monitor(const JobPlan& plan, const Ledger& ledger, const Clock& clock)
    : taps(plan, clock),
      plan_(plan),
      ledger_(ledger),
      clock_(clock),
      rate_seconds_(std::max<int64_t>(3, 3 * plan.commit_interval / 1000)) {}

void Monitor::note_restoring() {
  const std::scoped_lock lock(mutex_);
  report_.state = "restoring";
  restore_began_ = clock_();
}

void Monitor::note_restored(const std::map<ShardId, Head>& heads) {
  const std::scoped_lock lock(mutex_);
  ++report_.restores;
  report_.restore_time += std::max<Millis>(clock_() - restore_began_, 0);
  report_.shards.clear();
  for (const auto& [id, head] : heads) report_.shards[id].next = head.next;
  measured_ = never;
}

void Monitor::note_shards(const std::shared_ptr<Run>& run,
                          const std::map<ShardId, ShardActor>& shards) {
  const std::scoped_lock lock(mutex_);
  run_ = run;
  shards_ = shards;
  report_.state = run ? "connecting" : "waiting";
  if (!run) back_pressure = 0;
}

void Monitor::note_reading() {
  const std::scoped_lock lock(mutex_);
  if (report_.state != "connecting") return;
  report_.state = "running";
  report_.trouble.clear();
}

void Monitor::note_failure(const Failure& failure) {
  const std::scoped_lock lock(mutex_);
  ++report_.failures;
  report_.trouble = failure.what();
  if (report_.state == "running") report_.state = "connecting";
}

void Monitor::note_commit(const Cuts& cuts, Millis began) {
  const Millis now = clock_();
  const std::scoped_lock lock(mutex_);
  report_.commit_time.add(now - began);
  for (const auto& cut : cuts) report_.shards[cut->shard].next = cut->head.next;

  const int64_t second = now / 1000;
  std::erase_if(by_second_,
                [&](const auto& entry) { return std::abs(second - entry.first) > rate_seconds_; });
  add_to(by_second_.try_emplace(second, zero_counts(plan_)).first->second, counts_of(plan_, cuts));

  keep_newest(report_.dead_letters, last_dead_letters(plan_, cuts, now));
  for (const Step& step : plan_.steps) {
    if (is_side_output(step) && !step.elsewhere)
      keep_newest(report_.side_outputs[step.name], last_side_events(step, cuts, now));
  }
}

void Monitor::note_settled(const TimestampSample& sample) {
  const Millis now = clock_();
  const std::scoped_lock lock(mutex_);
  for (const auto& [timestamp, count] : sample.weighted)
    report_.end_to_end_time.add(now - timestamp, count);
}

Report Monitor::report() {
  measure_shards();
  const int64_t now = clock_() / 1000;
  Counts recent = zero_counts(plan_);
  std::unique_lock lock(mutex_);
  Report report = report_;
  std::erase_if(report.shards,
                [this](const auto& shard) { return !shards_.contains(shard.first); });
  for (const auto& [second, counts] : by_second_) {
    if (second < now && second >= now - rate_seconds_) add_to(recent, counts);
  }
  lock.unlock();
  report.totals = figures_of<int64_t>(plan_, ledger_.counts(), 1);
  report.rates = figures_of(plan_, recent, static_cast<double>(rate_seconds_));
  report.back_pressure = back_pressure;
  return report;
}

/// It reads the disk, and so holds the lock only between shards.
void Monitor::measure_shards() {
  std::unique_lock lock(mutex_);
  const auto run = run_.lock();
  if (!run || std::abs(clock_() - measured_) < measure_interval) return;
  measured_ = clock_();
  try {
    for (const auto& [id, actor] : std::map(shards_)) {
      lock.unlock();
      const int64_t keys = stored_keys(plan_, run->state(), id);
      const auto bytes = static_cast<int64_t>(run->state().disk_bytes(id));
      lock.lock();
      report_.shards[id].keys = keys;
      report_.shards[id].bytes = bytes;
    }
  } catch (const std::exception& error) {
    // The run meets the same trouble, and deals with it.
    write_log(LogLevel::debug, plan_.label(), error.what());
  }
}

bool Monitor::is_running() const {
  const std::scoped_lock lock(mutex_);
  return report_.state == "running";
}

int64_t Monitor::restores() const {
  const std::scoped_lock lock(mutex_);
  return report_.restores;
}

ShardActor Monitor::shard(ShardId id) const {
  const std::scoped_lock lock(mutex_);
  return shards_.contains(id) ? shards_.at(id) : ShardActor{};
}

}  // namespace weir
