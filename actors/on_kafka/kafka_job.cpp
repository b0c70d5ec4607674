#include "actors/on_kafka/kafka_job.hpp"

#include <thread>

#include "actors/log.hpp"
#include "actors/steps/topics.hpp"
#include "config/topic_pattern.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

using std::to_string;

constexpr Millis hour = 3'600'000;
constexpr Millis day = 24 * hour;

constexpr std::string_view client_prefix = "weir@";

}  // namespace

std::string KafkaJob::address_of(const kafka::GroupDescription::Member& member) {
  if (!member.client_id.starts_with(client_prefix)) return excerpt(member.client_id);
  return member.client_id.substr(client_prefix.size());
}

KafkaJob::KafkaJob(Job& job, KafkaSettings settings, std::string address)
    : job_(job),
      settings_(std::move(settings)),
      address_(std::move(address)),
      admin_(job.plan.label(),
             properties({{"isolation.level", "read_uncommitted"}}, settings_.consumer)),
      group_(job.plan.label(), member_properties()) {}

Properties KafkaJob::properties(Properties defaults, const Properties& overrides) const {
  defaults.insert({
      {"bootstrap.servers", settings_.bootstrap_servers},
      {"client.id", std::string(client_prefix) + address_},
      {"allow.auto.create.topics", "false"},
      {"reconnect.backoff.max.ms", "500"},
      {"socket.keepalive.enable", "true"},
      {"socket.nagle.disable", "true"},
      {"topic.metadata.refresh.interval.ms", "10000"},
  });
  for (const Properties* layer : {&settings_.properties, &overrides}) {
    for (const auto& [name, value] : *layer) defaults[name] = value;
  }
  return defaults;
}

Properties KafkaJob::member_properties() const {
  return properties({{"group.id", plan().group_id},
                     {"partition.assignment.strategy", "range"},
                     {"session.timeout.ms", "10000"},
                     {"heartbeat.interval.ms", "500"},
                     {"enable.auto.commit", "false"}},
                    settings_.consumer);
}

Properties KafkaJob::reader_properties() const {
  // Fetched records cost about thrice their bytes; a short queue also keeps them in cache.
  const size_t queue = std::clamp<size_t>(job_.budget.kafka_queues / 8, 1 << 20, 2 << 20);
  return properties({{"isolation.level", "read_committed"},
                     {"auto.offset.reset", "error"},
                     {"auto.commit.enable", "false"},
                     {"enable.auto.commit", "false"},
                     {"enable.auto.offset.store", "false"},
                     {"enable.partition.eof", "true"},
                     {"check.crcs", "true"},
                     {"fetch.wait.max.ms", "100"},
                     {"fetch.error.backoff.ms", "50"},
                     {"queued.max.messages.kbytes", to_string(queue / 1024)},
                     {"queued.min.messages", to_string(queue / 256)}},
                    settings_.consumer);
}

Properties KafkaJob::producer_properties(size_t smallest_topic_limit) const {
  constexpr size_t bytes_per_queued_record = 512;

  Properties result =
      properties({{"transactional.id", fmt::format("{}@{}", plan().group_id, address_)},
                  {"transaction.timeout.ms", "10000"},
                  {"partitioner", "murmur2_random"},
                  // Sinks hold each record to its own topic's limit.
                  {"message.max.bytes", "1000000000"},
                  {"batch.size", "1000000"},
                  // Larger values, such as pages of state, are sent from where they lie.
                  {"message.copy.max.bytes", "2000"},
                  // Commits flush. Past its linger, a batch spins until the one before is answered.
                  {"linger.ms", "500"},
                  {"retry.backoff.ms", "10"},
                  {"queue.buffering.max.messages",
                   to_string(job_.budget.kafka_queues / 2 / bytes_per_queued_record)}},
                 settings_.producer);
  result["batch.size"] =
      to_string(std::min(std::stoul(result["batch.size"]), smallest_topic_limit));
  return result;
}

void KafkaJob::require_producer_login() const {
  kafka::Client(RD_KAFKA_PRODUCER, plan().label(), properties({}, settings_.producer))
      .await_connection();
}

Failure KafkaJob::unlisted(const std::string& topic) const {
  if (!admin_.is_closed(topic) && admin_.topic_configs({topic}).empty())
    return missing_topic(topic);
  return {Remedy::halt,
          "topic {} does not exist, or no ACL lets the job see it (see docs/security.md)", topic};
}

void KafkaJob::prepare_named_topics(bool create) const {
  const kafka::ClusterMetadata cluster = admin_.metadata();
  for (const auto& topics : {plan().source_topics(), plan().fixed_output_topics()}) {
    for (const std::string& topic : topics) {
      if (cluster.partitions.contains(topic)) continue;
      if (!create) throw unlisted(topic);
      create_topic(topic);
    }
  }
}

std::map<std::string, kafka::NewTopic> KafkaJob::own_topics() const {
  const auto shards = static_cast<int32_t>(plan().shards);
  const auto kept_for = [](Millis time) {
    return Properties{{"cleanup.policy", "delete"}, {"retention.ms", to_string(time)}};
  };
  // A record grows on its way into these, by its origin and by what maps have made of it.
  const auto roomy = [](Properties config) {
    config["max.message.bytes"] = to_string(8 << 20);
    return config;
  };
  std::map<std::string, kafka::NewTopic> topics{
      {plan().changelog_topic,
       {shards,
        {{"cleanup.policy", "compact"},
         {"delete.retention.ms", to_string(2 * day)},
         {"segment.ms", to_string(hour)},
         {"unclean.leader.election.enable", "false"}}}},
      {plan().dead_letter_topic, {1, kept_for(30 * day)}}};
  if (plan().stage.empty()) topics[plan().replay_topic()] = {1, roomy(kept_for(31 * day))};
  for (const auto* links : {&plan().links_in, &plan().links_out}) {
    for (const Link& link : *links) topics[link.topic] = {shards, roomy(kept_for(7 * day))};
  }
  return topics;
}

void KafkaJob::prepare_own_topics() {
  const kafka::ClusterMetadata cluster = admin_.metadata();
  require_producer_login();
  for (const auto& [topic, layout] : own_topics()) {
    if (!cluster.partitions.contains(topic)) create_topic(topic, layout);
  }
  check_own_topics(admin_.metadata());
}

int KafkaJob::replication_factor() const {
  return settings_.replication_factor.value_or(std::min(3, admin_.metadata().brokers));
}

void KafkaJob::try_creating(const std::string& topic, const kafka::NewTopic& layout) const {
  admin_.create_topic(topic, layout, replication_factor(), /*only_ask=*/true);
}

void KafkaJob::create_topic(const std::string& topic, const kafka::NewTopic& layout) const {
  admin_.create_topic(topic, layout, replication_factor(), /*only_ask=*/false);
  log_info(plan().label(), "created topic {}", topic);
  constexpr int pause_ms = 20;
  for (int waited = 0; !admin_.metadata().partitions.contains(topic); waited += pause_ms) {
    if (waited > kafka::request_timeout_ms) {
      throw Failure(Remedy::restart_run, "topic {} was created, but does not show yet", topic);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
  }
}

void KafkaJob::check_own_topics(const kafka::ClusterMetadata& cluster) {
  const std::string& changelog = plan().changelog_topic;
  const std::string& dead_letters = plan().dead_letter_topic;
  auto configs = admin_.topic_configs({changelog, dead_letters});
  const auto is_listed = [&](const auto& topic) {
    return cluster.partitions.contains(topic.first);
  };
  if (configs.size() < 2 || !std::ranges::all_of(own_topics(), is_listed)) {
    throw Failure(Remedy::restart_run, "not every broker knows the job's topics yet");
  }
  if (const auto found = cluster.partitions.at(changelog);
      std::cmp_not_equal(found, plan().shards)) {
    throw Failure(Remedy::refuse,
                  "changelog {0} has {1} partitions, so the job has {1} shards and cannot run with "
                  "{2}; set shards back, or give the job a new name",
                  changelog, found, plan().shards);
  }
  const auto require = [&](bool holds, const std::string& topic, std::string_view setting) {
    if (!holds)
      throw Failure(Remedy::halt, "topic {} could lose records; give it {}", topic, setting);
  };
  Properties& config = configs[changelog];
  tombstone_retention_ = std::stoll(config.at("delete.retention.ms"));
  require(config["cleanup.policy"] == "compact", changelog, "cleanup.policy=compact");
  require(tombstone_retention_ >= day, changelog, "a delete.retention.ms of a day or more");
  require(config["unclean.leader.election.enable"] != "true", changelog,
          "unclean.leader.election.enable=false");
  require(configs[dead_letters]["cleanup.policy"] == "delete", dead_letters,
          "cleanup.policy=delete");
}

std::pair<std::vector<ShardId>, std::vector<Input>> KafkaJob::shards_and_inputs(
    const std::vector<Input>& partitions) const {
  std::pair<std::vector<ShardId>, std::vector<Input>> result;
  for (const Input& partition : partitions) {
    if (partition.topic == plan().changelog_topic) {
      result.first.push_back(static_cast<ShardId>(partition.partition));
    } else {
      result.second.push_back(partition);
    }
  }
  return result;
}

std::vector<std::string> KafkaJob::input_topics(const kafka::ClusterMetadata& cluster) const {
  std::vector<std::string> topics = plan().input_topics();
  if (!plan().stage.empty()) return topics;
  for (const auto& [topic, partitions] : cluster.partitions) {
    if (matches_a_pattern(plan(), topic)) topics.push_back(topic);
  }
  if (cluster.partitions.contains(plan().replay_topic())) topics.push_back(plan().replay_topic());
  std::ranges::sort(topics);
  topics.erase(std::ranges::unique(topics).begin(), topics.end());
  return topics;
}

std::vector<Input> KafkaJob::inputs() const {
  const kafka::ClusterMetadata cluster = admin_.metadata();
  for (const std::string& topic : plan().input_topics()) {
    if (!cluster.partitions.contains(topic)) throw unlisted(topic);
  }
  return cluster.partitions_of(input_topics(cluster));
}

}  // namespace weir
