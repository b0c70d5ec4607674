#include "actors/on_kafka/key_import.hpp"

#include <thread>

#include "actors/formats/schema_registry.hpp"
#include "actors/log.hpp"
#include "actors/on_files/file_reader.hpp"
#include "actors/on_kafka/kafka_run.hpp"
#include "actors/on_kafka/sole_owner.hpp"
#include "actors/on_kafka/topic_scan.hpp"
#include "actors/steps/field_reader.hpp"
#include "actors/steps/keyer.hpp"
#include "config/condition.hpp"
#include "state/seen_keys.hpp"

namespace weir {
namespace {

constexpr size_t keys_per_commit = 500'000;
constexpr Millis report_interval = 5'000;

const Step& step_named(const JobPlan& plan, const std::string& name) {
  return *std::ranges::find(plan.steps, name, &Step::name);
}

class Importer {
 public:
  Importer(const KafkaJob& kafka, const KeyImport& request, Run& run)
      : job_(kafka.job()),
        reading_(*request.reading),
        step_(step_named(job_.plan, request.step)),
        reading_step_(step_named(reading_, request.step)),
        ttl_(std::get<DedupSpec>(step_.spec).ttl),
        where_(request.where),
        run_(run),
        heads_(run.recover()),
        fields_(reading_),
        keyer_(reading_step_) {
    for (const auto& [shard, head] : heads_) {
      seen_.emplace_back(
          run.state().reader(shard, {step_.name, head.keyed_steps.at(step_.name).epoch}), ttl_,
          job_.budget.state / heads_.size());
    }
  }

  /// Records before this time hold only keys that have expired.
  Millis oldest_useful_timestamp() const {
    return reading_step_.keying.event_clock || ttl_ == forever ? never : job_.clock() - ttl_;
  }

  const Step& source() const { return reading_.steps[*reading_step_.keying.sources.begin()]; }

  void take(const Records& records) {
    Batch batch(reading_.ports.size());
    batch.now = job_.clock();
    const auto author = static_cast<uint32_t>(&source() - reading_.steps.data());
    for (const Record& record : records.items) {
      ++counts_.read;
      Event* event =
          batch.arena.make(Event{.record = &record, .value = record.value, .author = author});
      if (record.oversized) {
        skip(record, "the record is too long");
      } else if (const auto refusal = read(*event, batch.arena)) {
        skip(record, refusal->message);
      } else if (is_wanted(*event, batch.arena)) {
        batch.ports[reading_step_.inputs.front()].push_back(event);
      }
    }
    for (const Event* event : keyer_.key_events(batch)) store(*event, batch.now);
    if (counts_.stored - committed_ >= keys_per_commit) commit();
    if (batch.now - reported_ < report_interval) return;
    reported_ = batch.now;
    log_info(job_.plan.label(), "read {} records, stored {} keys", counts_.read, counts_.stored);
  }

  ImportCounts finish() {
    commit();
    return counts_;
  }

 private:
  /// A registry is asked for some time before it is believed to lack a schema.
  std::optional<Rejection> read(Event& event, Arena& arena) {
    while (true) {
      try {
        return fields_.read(event, arena);
      } catch (const SchemaInDoubt&) {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
      }
    }
  }

  void skip(const Record& record, std::string_view why) {
    if (counts_.unreadable++ > 0) return;
    const Input& input = record.range->input;
    counts_.first_problem =
        input.file.empty()
            ? fmt::format("{}/{} offset {}: {}", input.topic, input.partition, record.offset, why)
            : fmt::format("{} line {}: {}", input.file, record.line, why);
  }

  bool is_wanted(const Event& event, Arena& arena) {
    if (where_ == nullptr) return true;
    const Value result = where_->evaluate(event, arena);
    const auto met = truth(result);
    if (!met) {
      skip(*event.record, expression_failed(*where_, result, "true or false", arena).message);
    } else if (!*met) {
      ++counts_.left_out;
    }
    return met.value_or(false);
  }

  void store(const Event& event, Millis now) {
    const Record& record = *event.record;
    if (event.rejection != nullptr) return skip(record, event.rejection->message);
    if (event.key.empty()) return skip(record, "a part of the key is missing");
    Millis time = record.timestamp == no_timestamp ? now : record.timestamp;
    if (reading_step_.keying.event_clock) time = event.timing->time;
    if (!step_.keying.event_clock) {
      time = std::min(time, now);
      if (now - time >= ttl_) return void(++counts_.expired);
    }
    const ShardId shard = shard_of_key(event.key, job_.plan.shards);
    const Fingerprint key = fingerprint(event.key, heads_.at(shard).seed);
    const auto held = seen_[shard].find(key);
    if (held && held->time >= time) return void(++counts_.known);
    seen_[shard].record(key, time);
    ++counts_.stored;
  }

  void commit() {
    Cuts cuts;
    for (auto& [shard, head] : heads_) {
      head.clock = std::max(head.clock, job_.clock());
      const auto event_time = head.event_times.find(step_.name);
      const Millis watermark =
          event_time == head.event_times.end() ? never : event_time->second.watermark;
      Cut& cut = *cuts.emplace_back(std::make_shared<Cut>(Cut{.shard = shard, .head = head}));
      seen_[shard].cut(step_.keying.event_clock ? watermark : head.clock, cut.state);
    }
    run_.commit(cuts, {});
    committed_ = counts_.stored;
  }

  const Job& job_;
  const JobPlan& reading_;
  const Step& step_;
  const Step& reading_step_;
  Millis ttl_;
  const Expression* where_;
  Run& run_;
  std::map<ShardId, Head> heads_;
  std::deque<SeenKeys> seen_;
  FieldReader fields_;
  Keyer keyer_;
  ImportCounts counts_;
  size_t committed_ = 0;
  Millis reported_ = job_.clock();
};

}  // namespace

ImportCounts import_keys(KafkaJob& kafka, const KeyImport& request) {
  const Job& job = kafka.job();
  kafka.admin().metadata().partitions_of(request.topics);  // Fails before anything is changed.
  kafka.prepare_own_topics();
  const SoleOwner owner(kafka);
  LocalState state(store_path(request.state_dir, job.plan.label(), StoreKind::kafka),
                   job.store_options(false));
  const auto run = KafkaTerm(kafka, state, owner.assignment()).new_run();
  Importer importer(kafka, request, *run);

  const Millis since = std::max(request.since, importer.oldest_useful_timestamp());
  TopicScan(kafka, request.topics, since <= 0 ? kafka::Admin::earliest : since)
      .read([&](const Records& records) { importer.take(records); });

  std::vector<Input> files;
  for (const std::string& file : request.files)
    files.push_back({.file = file, .step = importer.source().name});
  std::atomic<bool> at_end = false;
  for (const auto reader = read_files(*request.reading, files, {}, at_end); !at_end;)
    importer.take(*reader->read());
  return importer.finish();
}

}  // namespace weir
