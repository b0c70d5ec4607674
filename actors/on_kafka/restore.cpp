#include "actors/on_kafka/restore.hpp"

#include <algorithm>

#include "actors/fault_points.hpp"
#include "actors/log.hpp"
#include "actors/on_kafka/changelog_reader.hpp"
#include "state/changelog.hpp"
#include "state/seen_keys.hpp"

namespace weir {
namespace {

using Entry = ChangelogReader::Entry;

constexpr size_t bytes_per_write = 4 << 20;
constexpr Millis report_interval = 2'000;

class Restore {
 public:
  Restore(const KafkaJob& kafka, LocalState& state, const Claim& claim)
      : kafka_(kafka), state_(state), claim_(claim), began_(now()), reported_(began_) {
    for (const ShardId shard : state.shards()) {
      const StoredShard stored = state.stored(shard).value();
      const auto claimed = claim.offsets.find(shard);
      const bool is_ahead =
          claimed != claim.offsets.end() && stored.changelog_offset >= claimed->second;
      if (is_ahead || is_too_old(stored)) {
        state.wipe(shard);
      } else if (claimed != claim.offsets.end()) {
        from_[shard] = stored.whole_up_to();
      }
    }
    for (const auto& [shard, offset] : claim.offsets) {
      shards_[shard].write = {.shard = shard,
                              .stored = state.stored(shard).value_or(StoredShard{.time = began_})};
    }
  }

  std::map<ShardId, Head> run(const std::function<void()>& create_job,
                              const Cancellation& cancellation) {
    ChangelogOffsets starts = from_;
    for (const auto& [id, shard] : shards_) starts.emplace(id, ChangelogReader::from_beginning);
    ChangelogReader reader(kafka_, starts);
    while (heads_.size() < shards_.size()) {
      cancellation.throw_if_requested();
      try {
        if (const auto entry = reader.next()) take(*entry, create_job);
      } catch (const kafka::Consumer::OutOfRange& gap) {
        start_over(static_cast<ShardId>(gap.input.partition));
      }
      if (unwritten_ >= bytes_per_write) write();
      if (now() - reported_ >= report_interval) report();
    }
    for (auto& [id, shard] : shards_) shard.write.stored.time = now();
    write();
    for (const auto& [shard, head] : heads_) {
      cancellation.throw_if_requested();
      state_.keep_only(shard, head);
      store_missing_indexes(state_, shard);
    }
    log_info(kafka_.plan().label(),
             "restored {} shards ({} from a local store): {} records, {} bytes in {} ms",
             heads_.size(), from_.size(), records_, bytes_, now() - began_);
    return heads_;
  }

 private:
  struct Shard {
    ShardWrite write;
    bool has_records = false;
    bool claim_seen = false;
  };

  Millis now() const { return kafka_.job().clock(); }

  bool is_too_old(const StoredShard& stored) const {
    return now() - stored.time > kafka_.longest_store_age();
  }

  void take(const Entry& entry, const std::function<void()>& create_job) {
    // The end of a partition proves nothing: an undecided transaction may lie beyond it.
    if (heads_.contains(entry.shard) || entry.kind == Entry::Kind::end) return;
    Shard& shard = shards_.at(entry.shard);
    const auto& head = shard.write.stored.head;
    if (entry.kind == Entry::Kind::claim) {
      if (entry.value != claim_.value) return;
      if (head && (!shard.has_records || shard.write.stored.lacks_after)) start_over(entry.shard);
      shard.claim_seen = true;
      if (!head && entry.shard == 0) create_job();
    } else {
      store(entry, shard);
    }
    if (shard.claim_seen && head && head->shards > 0) heads_[entry.shard] = *head;
  }

  void store(const Entry& entry, Shard& shard) {
    StoredShard& stored = shard.write.stored;
    // Until the real head comes, one with no shards remembers whose records these are.
    if (!stored.head) stored.head = Head{.job = {.id = entry.job_id}};
    if (stored.head->job.id != entry.job_id) {
      if (from_.contains(entry.shard)) start_over(entry.shard);
      throw Failure(Remedy::halt, "changelog {} holds the records of two jobs",
                    kafka_.plan().changelog_topic);
    }
    if (entry.kind == Entry::Kind::head) {
      stored.head = decode_head(entry.value);
    } else {
      auto& record = shard.write.changes.logged.emplace_back(std::string(entry.key));
      if (!is_null(entry.value)) record.value = std::string(entry.value);
    }
    stored.changelog_offset = std::max(stored.changelog_offset, entry.offset);
    stored.lacks_after = entry.offset;
    if (entry.offset == stored.changelog_offset) stored.lacks_after.reset();
    shard.has_records = true;
    ++records_;
    bytes_ += entry.key.size() + entry.value.size();
    unwritten_ += entry.key.size() + entry.value.size() + sizeof(StateRecord);
  }

  void write() {
    std::vector<ShardWrite> writes;
    for (auto& [id, shard] : shards_) {
      if (!shard.has_records) continue;
      if (is_too_old(shard.write.stored)) start_over(id);
      writes.push_back({id, std::exchange(shard.write.changes, {}), shard.write.stored});
    }
    state_.write(writes);
    fault_point("restoring");
    unwritten_ = 0;
  }

  [[noreturn]] void start_over(ShardId shard) {
    // The other stores are as likely not to fit, and one new run should find them all gone.
    for (const auto& [id, unused] : shards_) state_.wipe(id);
    throw Failure(Remedy::restart_run,
                  "the local store of shard {} does not fit the changelog; "
                  "restoring from the beginning",
                  shard);
  }

  void report() {
    int64_t left = 0;
    for (const auto& [id, shard] : shards_) {
      if (!shard.claim_seen) left += claim_.offsets.at(id) - shard.write.stored.whole_up_to();
    }
    log_info(kafka_.plan().label(),
             "restoring: {} of {} shards done, {} MiB read, at most {} records left", heads_.size(),
             shards_.size(), bytes_ >> 20, left);
    reported_ = now();
  }

  const KafkaJob& kafka_;
  LocalState& state_;
  const Claim& claim_;
  ChangelogOffsets from_;
  std::map<ShardId, Shard> shards_;
  std::map<ShardId, Head> heads_;  ///< Of the shards that are done.
  size_t records_ = 0;
  size_t bytes_ = 0;
  size_t unwritten_ = 0;
  Millis began_;
  Millis reported_;
};

}  // namespace

std::map<ShardId, Head> restore(const KafkaJob& kafka, LocalState& state, const Claim& claim,
                                const std::function<void()>& create_job,
                                const Cancellation& cancellation) {
  return Restore(kafka, state, claim).run(create_job, cancellation);
}

}  // namespace weir
