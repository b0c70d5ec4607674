#include "actors/on_kafka/kafka_membership.hpp"

#include <thread>

#include "actors/log.hpp"
#include "actors/on_kafka/kafka_run.hpp"

namespace weir {
namespace {

constexpr int poll_ms = 100;
/// At start, a cluster that stays out of reach is likelier a mistake than an outage.
constexpr Millis start_patience = 30'000;

class KafkaMembership final : public Membership {
 public:
  KafkaMembership(Job& job, const Plan& plan, const KafkaOptions& options)
      : options_(options),
        state_(plan.node.state_dir / job.plan.name / "kafka", job.store_options(false)),
        kafka_(job, plan.kafka, std::string(KafkaJob::local_address)),
        began_(job.clock()) {}

  bool poll() override {
    if (member_) {
      member_->poll(poll_ms);
    } else if (!try_to_join()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(poll_ms));
    }
    return true;
  }

  void leave() override { member_.reset(); }

 private:
  Millis now() const { return kafka_.job().clock(); }

  bool try_to_join() {
    try {
      if (!prepared_) prepare();
      if (!twin_is_gone()) return false;
    } catch (const Failure& failure) {
      if (failure.remedy() >= Remedy::halt || now() - began_ > start_patience) throw;
      write_log(LogLevel::debug, kafka_.plan().name, failure.what());
      return false;
    }
    auto topics = kafka_.plan().input_topics();
    topics.push_back(kafka_.plan().changelog_topic);
    member_.emplace(
        kafka_.plan().name, kafka_.member_properties(), topics,
        kafka::GroupMember::Listener{[this](const auto& given) { begin_term(given); }, revoked});
    return true;
  }

  void prepare() {
    kafka_.prepare_topics(options_.create_topics);
    if (options_.until_end)
      goal_ = kafka_.admin().offsets_at(kafka_.inputs(), kafka::Admin::latest);
    prepared_ = true;
  }

  /// Two nodes with no cluster section share one transactional id, and would fence each other.
  bool twin_is_gone() {
    if (kafka_.admin().describe_group(kafka_.plan().group_id).members.empty()) return true;
    const Millis session = std::stoll(kafka_.member_properties().at("session.timeout.ms"));
    if (!waiting_since_) {
      waiting_since_ = now();
      log_info(kafka_.plan().name,
               "group {} has a member; if it has died, its session ends within {} ms",
               kafka_.plan().group_id, session);
    }
    if (now() - *waiting_since_ > 2 * session) throw twin();
    return false;
  }

  Failure twin() const {
    return {Remedy::refuse,
            "another process is in group {}; to share the job between nodes, give each a `cluster` "
            "section with `listen` and `advertise`, or to run it twice, give it another `group-id`",
            kafka_.plan().group_id};
  }

  void begin_term(const kafka::Assignment& assignment) {
    auto term = std::make_shared<KafkaTerm>(kafka_, state_, assignment);
    term->goal = goal_;
    if (term->shards.size() < kafka_.plan().shards) {
      if (!kafka_.admin().metadata().partitions.contains(kafka_.plan().changelog_topic)) {
        throw kafka_.changelog_deleted();
      }
      // Twins that joined at the same moment: the one with shard 0 waits for the other to leave.
      if (term->shards.empty() || term->shards.front() != 0) throw twin();
      return;
    }
    assigned(std::move(term));
  }

  KafkaOptions options_;
  LocalState state_;
  KafkaJob kafka_;
  Millis began_;
  bool prepared_ = false;
  std::optional<Millis> waiting_since_;
  std::optional<Positions> goal_;
  std::optional<kafka::GroupMember> member_;
};

}  // namespace

std::shared_ptr<Membership> join_on_kafka(Job& job, const Plan& plan, const KafkaOptions& options) {
  return std::make_shared<KafkaMembership>(job, plan, options);
}

}  // namespace weir
