#include "actors/on_kafka/kafka_run.hpp"

#include "actors/fault_points.hpp"
#include "actors/heads.hpp"
#include "actors/on_files/output_files.hpp"
#include "actors/on_kafka/input_reader.hpp"
#include "actors/on_kafka/restore.hpp"
#include "actors/on_kafka/tags.hpp"
#include "actors/on_kafka/topic_catalog.hpp"
#include "config/topic_pattern.hpp"
#include "state/resume_point.hpp"

namespace weir {
namespace {

/// A look-up that fails for now, as while a dead node's transaction holds the group's offsets, is
/// no reason to restart the shards.
auto for_source(auto look_up) {
  try {
    return look_up();
  } catch (const Failure& failure) {
    if (failure.remedy() != Remedy::restart_run) throw;
    throw Failure(Remedy::restart_source, "{}", failure.what());
  }
}

class KafkaRun final : public Run {
 public:
  explicit KafkaRun(KafkaTerm term)
      : term_(std::move(term)), kafka_(term_.kafka), catalog_(kafka_) {}

  std::map<ShardId, Head> recover() override {
    catalog_.keep_fresh();
    transactions_.emplace(kafka_, term_.token, catalog_.smallest_limit(), cancellation);
    const Claim claim = blaming_denials({}, [this] { return transactions_->claim(term_.shards); });
    auto heads = restore(
        kafka_, term_.state, claim, [this] { create_job(); }, cancellation);
    for (const auto& [shard, head] : heads) {
      require_same_plan(head, kafka_.plan());
      resume_points_.emplace(shard, term_.state.stored(shard).value().changelog_offset);
    }
    return heads;
  }

  void commit(const Cuts& cuts, const Positions& settled) override {
    catalog_.keep_fresh();
    append_to_files(cuts);
    Positions reached = exchange_unread({});
    raise_positions(reached, settled);
    const ChangelogOffsets offsets = blaming_denials(
        cuts, [&] { return transactions_->commit(cuts, tagged(reached, job_id_)); });
    std::vector<ShardWrite> writes;
    for (const auto& cut : cuts) {
      StoredShard stored{cut->head, offsets.at(cut->shard), kafka_.job().clock()};
      stored.lacks_after =
          resume_points_.at(cut->shard)
              .note(cut->head.clock, stored.changelog_offset, cut->state.withheld_since);
      writes.push_back({cut->shard, std::move(cut->state), std::move(stored)});
    }
    term_.state.write(writes);
  }

  std::unique_ptr<Reader> open_reader(const std::vector<Head>& heads) override {
    job_id_ = heads.front().job.id;
    Positions from;
    Positions unread;
    std::vector<Input> tagged_inputs;
    for (const Input& input : term_.inputs) {
      from[input] = lowest_position(heads, input);
      // A topic that a pattern has only now matched gets its tag with the next commit.
      const bool is_new = from[input].offset == 0 && matches_a_pattern(kafka_.plan(), input.topic);
      is_new ? void(unread[input]) : tagged_inputs.push_back(input);
    }
    for_source([&] {
      require_inputs(heads);
      check_tags(kafka_, tagged_inputs, job_id_);
    });
    exchange_unread(unread);
    return std::make_unique<InputReader>(kafka_, from, term_.drain ? goal(heads) : std::nullopt);
  }

  std::optional<Positions> goal(const std::vector<Head>& heads) const override {
    return term_.drain ? highest_positions(heads) : term_.goal;
  }

  std::map<ShardId, std::string> shard_owners() const override {
    const auto group = for_source([this] { return kafka_.group().describe(); });
    if (!group.stable) throw Failure(Remedy::restart_source, "the group is rebalancing");
    std::map<ShardId, std::string> owners;
    for (const auto& member : group.members) {
      for (const ShardId shard : kafka_.shards_and_inputs(member.partitions).first) {
        owners[shard] = KafkaJob::address_of(member);
      }
    }
    // This node lacks some that the group has given it only if its term is over.
    std::erase_if(owners, [this](const auto& owner) { return owner.second == kafka_.address(); });
    return owners;
  }

  bool has_changelog() const override { return true; }
  Topics& topics() override { return catalog_; }
  LocalState& state() override { return term_.state; }

 private:
  /// The broker's refusal of a transaction does not say which topic it was for.
  template <class Transact>
  std::invoke_result_t<Transact> blaming_denials(const Cuts& cuts, Transact transact) const try {
    return transact();
  } catch (const Failure& failure) {
    if (failure.remedy() == Remedy::halt) catalog_.blame_denied_targets(cuts);
    throw;
  }

  Positions exchange_unread(Positions unread) {
    const std::scoped_lock lock(unread_mutex_);
    return std::exchange(unread_, std::move(unread));
  }

  /// Named inputs must exist. One that a pattern matched may go, unless time would wait for it.
  void require_inputs(const std::vector<Head>& heads) const {
    const std::vector<Input> inputs = kafka_.inputs();
    if (!kafka_.plan().has_timed_steps()) return;
    for (const auto& [input, position] : highest_positions(heads)) {
      if (std::ranges::binary_search(inputs, input) ||
          !matches_a_pattern(kafka_.plan(), input.topic))
        continue;
      throw Failure(Remedy::halt,
                    "input {} was deleted; run `weir upgrade CONFIG` to go on without it",
                    input.topic);
    }
  }

  void create_job() {
    Head head = first_head(kafka_.plan());
    head.next = start_positions(kafka_, kafka_.inputs(), /*may_have_run=*/false);
    rewind_tables(kafka_, head.next);
    fault_point("creating");
    transactions_->commit(cuts_of_heads({head.shards, head}), tagged(head.next, head.job.id));
  }

  KafkaTerm term_;
  const KafkaJob& kafka_;
  TopicCatalog catalog_;
  std::optional<Transactions> transactions_;
  std::map<ShardId, ResumePoint> resume_points_;
  std::mutex unread_mutex_;
  Positions unread_;
  std::atomic<uint64_t> job_id_ = 0;  ///< Known before anything is settled.
};

}  // namespace

KafkaTerm::KafkaTerm(const KafkaJob& job, LocalState& local_state,
                     const kafka::Assignment& assignment)
    : kafka(job), state(local_state), token(assignment.token) {
  std::tie(shards, inputs) = job.shards_and_inputs(assignment.partitions);
}

std::unique_ptr<Run> KafkaTerm::new_run() {
  return std::make_unique<KafkaRun>(*this);
}

}  // namespace weir
