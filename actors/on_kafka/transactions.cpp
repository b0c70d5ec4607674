#include "actors/on_kafka/transactions.hpp"

#include <algorithm>

#include "actors/fault_points.hpp"
#include "actors/heads.hpp"
#include "messages/headers.hpp"
#include "state/changelog.hpp"

namespace weir {
namespace {

constexpr size_t least_cut_limit = 256 << 10;
constexpr size_t leading_records = 32;

struct Unsent {
  const Target* target;
  std::span<const Output> records;
};

/// The producer's queue is bounded, so only records that are sent together share a batch.
std::map<std::string_view, std::vector<Unsent>> by_topic(const Cuts& cuts) {
  std::map<std::string_view, std::vector<Unsent>> topics;
  for (const auto& cut : cuts) {
    for (const auto& [target, records] : cut->outputs) {
      if (target->file.empty()) topics[target->topic].push_back({target.get(), records});
    }
  }
  return topics;
}

}  // namespace

Transactions::Transactions(const KafkaJob& kafka, kafka::Token token, size_t smallest_topic_limit,
                           const Cancellation& cancellation)
    : Transactions(kafka, std::move(token), kafka.producer_properties(smallest_topic_limit),
                   cancellation) {}

Transactions::Transactions(const KafkaJob& kafka, kafka::Token token, const Properties& properties,
                           const Cancellation& cancellation)
    : kafka_(kafka),
      token_(std::move(token)),
      batch_limit_(std::stoul(properties.at("batch.size"))),
      timeout_(std::stoll(properties.at("transaction.timeout.ms"))),
      producer_(kafka.plan().label(), properties, cancellation),
      changelog_(producer_.topic(kafka.plan().changelog_topic)) {
  producer_.watch(changelog_);
  producer_.initialise();
}

Claim Transactions::claim(const std::vector<ShardId>& shards) {
  Claim claim{.value = fmt::format("{:016x}", random_number())};
  if (shards.empty()) return claim;
  producer_.begin();
  for (const ShardId shard : shards) log(shard, claim_key, borrowed_.copy(claim.value), {});
  claim.offsets = finish({});
  return claim;
}

ChangelogOffsets Transactions::commit(const Cuts& cuts, const kafka::GroupOffsets& offsets) {
  Job& job = kafka_.job();
  const Millis began = job.clock();
  try {
    cuts_ = cuts;
    producer_.begin();
    send(cuts);
    ChangelogOffsets written = finish(offsets);
    job.cut_limit = std::min(job.cut_limit + job.cut_limit / 64, job.budget.uncut);
    return written;
  } catch (const Failure&) {
    // The client reports a transaction that timed out as fenced; only its age tells.
    if (job.clock() - began >= timeout_)
      job.cut_limit = std::max(job.cut_limit / 2, least_cut_limit);
    throw;
  }
}

void Transactions::send(const Cuts& cuts) {
  // Whenever partitions join the transaction, librdkafka spins for a millisecond and then asks
  // the broker. A few records for each topic and shard make them join together.
  for (const auto& cut : cuts) log(*cut, 0, 1);
  auto topics = by_topic(cuts);
  for (auto& [topic, pieces] : topics) {
    auto& [target, records] = pieces.front();
    const size_t leading = std::min(records.size(), leading_records);
    send(*target, records.first(leading));
    records = records.subspan(leading);
  }
  for (const auto& cut : cuts) log(*cut, 1, SIZE_MAX);
  for (const auto& [topic, pieces] : topics) {
    for (const auto& [target, records] : pieces) send(*target, records);
  }
}

/// Sends records [from, to) of the cut's state, whose last is the head.
void Transactions::log(const Cut& cut, size_t from, size_t to) {
  std::string headers;
  append_header(headers, job_header, fmt::format("{:016x}", cut.head.job.id));
  const auto& logged = cut.state.logged;
  for (; from < std::min(to, logged.size()); ++from) {
    const auto& [key, value, is_withheld] = logged[from];
    log(cut.shard, key, value ? std::string_view(*value) : std::string_view{}, headers);
  }
  if (from == logged.size() && from < to)
    log(cut.shard, head_key, borrowed_.copy(encode_head(cut.head)), headers);
}

void Transactions::send(const Target& target, std::span<const Output> records) {
  if (target.max_bytes < batch_limit_) {
    throw Failure(Remedy::restart_run, "topic {} needs smaller batches", target.topic);
  }
  rd_kafka_topic_t* topic = producer_.topic(target.topic);
  // Keyless records of a transaction share one partition, since each further one costs requests.
  Turn& turn = turns_[target.topic];
  if (std::exchange(turn.transaction, transaction_) != transaction_) ++turn.count;
  const auto keyless = static_cast<int32_t>(turn.count % static_cast<uint64_t>(target.partitions));
  for (const Output& output : records) {
    const int32_t chosen = is_null(output.key) ? keyless : kafka::Producer::by_key;
    producer_.send(topic, target.only_partition.value_or(chosen), output);
  }
}

void Transactions::log(ShardId shard, std::string_view key, std::string_view value,
                       std::string_view headers) {
  producer_.send(changelog_, static_cast<int32_t>(shard), {key, value, headers});
}

// The broker checks the token at the fence only, so a deposed node may still commit after it.
// Flushing first puts that node's records ahead of its successor's claim.
ChangelogOffsets Transactions::finish(kafka::GroupOffsets offsets) {
  const auto reach = [has_cuts = !cuts_.empty()](std::string_view point) {
    return has_cuts ? fault_point(point) : std::string();
  };
  reach("before-flush");
  ChangelogOffsets written;
  for (const auto& [partition, offset] : producer_.flush()) {
    // Given no valid offset, librdkafka would report success without asking the broker.
    if (offset < 0) throw Failure(Remedy::restart_run, "the broker gave no changelog offset");
    written[static_cast<ShardId>(partition)] = offset;
    offsets[{kafka_.plan().changelog_topic, partition}].offset = offset + 1;
  }
  cuts_.clear();
  borrowed_ = {};
  reach("before-fence");
  producer_.send_offsets(offsets, token_);
  reach("before-commit");
  producer_.commit();
  if (reach("after-commit") == "lose-reply")
    throw Failure(Remedy::restart_run, "the commit's reply is lost");
  ++transaction_;
  return written;
}

}  // namespace weir
