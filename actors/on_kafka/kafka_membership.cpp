#include "actors/on_kafka/kafka_membership.hpp"

#include <algorithm>
#include <thread>

#include "actors/kafka/producer.hpp"
#include "actors/log.hpp"
#include "actors/on_kafka/kafka_run.hpp"
#include "config/topic_pattern.hpp"

namespace weir {
namespace {

constexpr int poll_ms = 100;
constexpr Millis pattern_interval = 5'000;
/// At start, a cluster that stays out of reach is likelier a mistake than an outage.
constexpr Millis start_patience = 30'000;

class KafkaMembership final : public Membership {
 public:
  KafkaMembership(Job& job, const Plan& plan, const KafkaOptions& options)
      : options_(options),
        state_(store_path(plan.node.state_dir, job.plan.label(), StoreKind::kafka),
               job.store_options(false)),
        kafka_(
            job, plan.kafka,
            plan.cluster ? plan.cluster->advertise.text() : std::string(KafkaJob::local_address)),
        is_alone_(!plan.cluster),
        began_(job.clock()) {
    if (!state_.damage().empty())
      log_warning(job.plan.label(), "{}; it will be restored from the changelog", state_.damage());
  }

  bool poll() override {
    if (member_) {
      const bool had_met_conflict = has_met_conflict_;
      member_->poll(poll_ms);
      if (has_met_conflict_ != had_met_conflict) {
        leave();
      } else if (has_patterns(kafka_.plan())) {
        follow_patterns();
      }
    } else if (!try_to_join()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(poll_ms));
    }
    return true;
  }

  void leave() override { member_.reset(); }

  const KafkaJob& kafka() const { return kafka_; }

 private:
  Millis now() const { return kafka_.job().clock(); }

  bool try_to_join() {
    const Millis tried_at = now();
    try {
      if (!prepared_) prepare();
      if ((is_alone_ || has_met_conflict_) && !twin_is_gone()) return false;
      topics_ = list_topics();
    } catch (const Failure& failure) {
      if (failure.remedy() >= Remedy::halt || now() - began_ > start_patience) throw;
      // Quick failures pass by themselves, as when a new topic does not show yet.
      const bool is_slow = now() - tried_at >= kafka::request_timeout_ms / 2;
      write_log(is_slow ? LogLevel::warning : LogLevel::debug, kafka_.plan().label(),
                failure.what());
      return false;
    }

    member_.emplace(
        kafka_.plan().label(), kafka_.member_properties(), topics_,
        kafka::GroupMember::Listener{[this](const auto& given) { begin_term(given); }, revoked});
    return true;
  }

  std::vector<std::string> list_topics() {
    listed_at_ = now();
    auto topics = kafka_.input_topics(kafka_.admin().metadata());
    topics.push_back(kafka_.plan().changelog_topic);
    return topics;
  }

  /// librdkafka can subscribe to a pattern too, but would take in the job's own topics.
  void follow_patterns() try {
    if (std::abs(now() - listed_at_) < pattern_interval) return;
    auto topics = list_topics();
    if (topics == topics_) return;
    log_info(kafka_.plan().label(), "the topics that match have changed");
    member_->subscribe(topics);
    topics_ = std::move(topics);
  } catch (const Failure& failure) {
    write_log(LogLevel::debug, kafka_.plan().label(), failure.what());
  }

  void prepare() {
    kafka_.prepare_named_topics(options_.create_topics);
    kafka_.prepare_own_topics();
    // Joining may take a session, and readers wait until the last transaction from here is settled.
    if (!is_alone_)
      kafka::Producer(kafka_.plan().label(), kafka_.producer_properties(SIZE_MAX), never_)
          .initialise();
    if (kafka_.job().until_end)
      goal_ = kafka_.admin().offsets_at(kafka_.inputs(), kafka::Admin::latest);
    prepared_ = true;
  }

  /// Twins share one transactional id, and would fence each other. A node with no cluster section
  /// takes any other member for one.
  bool is_twin(const std::string& address) const {
    return is_alone_ || address == kafka_.address();
  }

  std::vector<std::string> member_addresses() const {
    std::vector<std::string> addresses;
    for (const auto& member : kafka_.group().describe().members)
      addresses.push_back(KafkaJob::address_of(member));
    return addresses;
  }

  bool twin_is_gone() {
    if (std::ranges::none_of(member_addresses(), [&](const auto& each) { return is_twin(each); }))
      return true;
    const Millis session = kafka_.session_timeout();
    if (!waiting_since_) {
      waiting_since_ = now();
      log_info(kafka_.plan().label(),
               "group {} has a member in this node's place; if it has died, its session ends "
               "within {} ms",
               kafka_.plan().group_id, session);
    }
    if (now() - *waiting_since_ > 2 * session) throw twin();
    return false;
  }

  Failure twin() const {
    if (!is_alone_) {
      return {Remedy::refuse, "two nodes advertise {}; give each its own cluster.advertise",
              kafka_.address()};
    }
    return {Remedy::refuse,
            "another process is in group {}; to share the job between nodes, give each a `cluster` "
            "section with `listen` and `advertise`, or to run it twice, give it another `group-id`",
            kafka_.plan().group_id};
  }

  /// Whether the group has a member that this node cannot work beside.
  std::optional<Failure> find_conflict() const {
    std::vector<std::string> addresses;
    try {
      addresses = member_addresses();
    } catch (const Failure&) {
      return std::nullopt;  // The run meets the same trouble, and deals with it.
    }
    if (std::ranges::count_if(addresses, [&](const auto& each) { return is_twin(each); }) > 1)
      return twin();
    if (is_alone_) return std::nullopt;
    for (const std::string& address : addresses) {
      if (Address::parse(address)) continue;
      return Failure(Remedy::refuse,
                     "member {} of group {} is not a node with a `cluster` section; stop it first",
                     address, kafka_.plan().group_id);
    }
    return std::nullopt;
  }

  void begin_term(const kafka::Assignment& assignment) {
    if (const auto conflict = find_conflict()) {
      if (has_had_term_) {
        log_warning(kafka_.plan().label(), "waiting for a newcomer to leave: {}", conflict->what());
      } else if (is_alone_ || std::exchange(has_met_conflict_, true)) {
        throw Failure(*conflict);
      }
      return;
    }
    has_had_term_ = true;
    auto term = std::make_shared<KafkaTerm>(kafka_, state_, assignment);
    term->goal = goal_;
    term->drain = options_.drain;
    assigned(std::move(term));
  }

  KafkaOptions options_;
  LocalState state_;
  KafkaJob kafka_;
  bool is_alone_;
  Cancellation never_;
  Millis began_;
  bool has_had_term_ = false;
  /// A node that died while joining stays a member for a session. Its successor waits outside the
  /// group, so as not to hold up a twin that is alive.
  bool has_met_conflict_ = false;
  bool prepared_ = false;
  std::vector<std::string> topics_;
  Millis listed_at_ = 0;
  std::optional<Millis> waiting_since_;
  std::optional<Positions> goal_;
  std::optional<kafka::GroupMember> member_;
};

}  // namespace

std::shared_ptr<Membership> join_on_kafka(Job& job, const Plan& plan, const KafkaOptions& options) {
  return std::make_shared<KafkaMembership>(job, plan, options);
}

std::weak_ptr<const KafkaJob> kafka_job_of(const std::shared_ptr<Membership>& membership) {
  return std::shared_ptr<const KafkaJob>(membership,
                                         &dynamic_cast<KafkaMembership&>(*membership).kafka());
}

}  // namespace weir
