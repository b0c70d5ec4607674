#include "actors/on_kafka/kafka_run.hpp"

#include "actors/heads.hpp"
#include "actors/on_files/output_files.hpp"
#include "actors/on_kafka/input_reader.hpp"
#include "actors/on_kafka/restore.hpp"
#include "actors/on_kafka/tags.hpp"
#include "actors/on_kafka/topic_catalog.hpp"

namespace weir {
namespace {

class KafkaRun final : public Run {
 public:
  explicit KafkaRun(KafkaTerm term)
      : term_(std::move(term)), kafka_(term_.kafka), catalog_(kafka_) {}

  std::map<ShardId, Head> recover() override {
    catalog_.keep_fresh();
    transactions_.emplace(kafka_, term_.token, catalog_.smallest_limit(), cancellation);
    const Claim claim = transactions_->claim(term_.shards);
    auto heads = restore(
        kafka_, term_.state, claim, [this] { create_job(); }, cancellation);
    for (const auto& [shard, head] : heads) require_same_plan(head, kafka_.plan());
    return heads;
  }

  void commit(const Cuts& cuts, const Positions& settled) override {
    catalog_.keep_fresh();
    append_to_files(cuts);
    const ChangelogOffsets offsets = transactions_->commit(cuts, tagged(settled, job_id_));
    std::vector<ShardWrite> writes;
    for (const auto& cut : cuts) {
      writes.push_back({cut->shard,
                        std::move(cut->state),
                        {cut->head, offsets.at(cut->shard), kafka_.job().clock()}});
    }
    term_.state.write(writes);
  }

  std::unique_ptr<Reader> open_reader(const std::vector<Head>& heads) override {
    job_id_ = heads.front().job.id;
    kafka_.inputs();  // Halts if one is gone.
    check_tags(kafka_, term_.inputs, job_id_);
    Positions from;
    for (const Input& input : term_.inputs) from[input] = lowest_position(heads, input);
    return std::make_unique<InputReader>(kafka_, from);
  }

  std::optional<Positions> goal() const override { return term_.goal; }
  Topics& topics() override { return catalog_; }
  LocalState& state() override { return term_.state; }

 private:
  void create_job() {
    Head head = first_head(kafka_.plan());
    head.next = start_positions(kafka_, kafka_.inputs());
    transactions_->commit(cuts_of_head(head), tagged(head.next, head.job.id));
  }

  KafkaTerm term_;
  const KafkaJob& kafka_;
  TopicCatalog catalog_;
  std::optional<Transactions> transactions_;
  std::atomic<uint64_t> job_id_ = 0;  ///< Known before anything is settled.
};

}  // namespace

KafkaTerm::KafkaTerm(const KafkaJob& job, LocalState& local_state,
                     const kafka::Assignment& assignment)
    : kafka(job), state(local_state), token(assignment.token) {
  for (const Input& input : assignment.partitions) {
    if (input.topic == job.plan().changelog_topic) {
      shards.push_back(static_cast<ShardId>(input.partition));
    } else {
      inputs.push_back(input);
    }
  }
}

std::unique_ptr<Run> KafkaTerm::new_run() {
  return std::make_unique<KafkaRun>(*this);
}

}  // namespace weir
