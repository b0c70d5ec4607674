#include "actors/on_kafka/topic_catalog.hpp"

#include <algorithm>

#include "actors/log.hpp"
#include "actors/steps/sink.hpp"
#include "config/topic_pattern.hpp"

namespace weir {
namespace {

/// A stream of events for missing topics costs the cluster one request in this time.
constexpr Millis miss_interval = 200;
constexpr Millis refresh_interval = 30'000;

/// Leaves room for the time until the commit, and for a broker whose clock differs.
Millis with_margin(Millis limit) {
  constexpr Millis widest_margin = 60'000;
  return limit - std::min(limit / 10, widest_margin);
}

}  // namespace

Target describe_target(const std::string& topic, int32_t partitions, const Properties& config) {
  const auto setting = [&](const std::string& name) {
    const auto found = config.find(name);
    return found == config.end() ? std::string() : found->second;
  };
  const auto limit = [&](const std::string& name) {
    const std::string text = setting(name);
    return text.empty() || text.starts_with('-') ? forever : Millis{std::stoll(text)};
  };
  Target target{.topic = topic,
                .partitions = partitions,
                .max_bytes = static_cast<size_t>(limit("max.message.bytes")),
                .needs_key = setting("cleanup.policy").find("compact") != std::string::npos};
  if (setting("message.timestamp.type") == "LogAppendTime") return target;

  const Millis either_way = limit("message.timestamp.difference.max.ms");
  const Millis retention = setting("cleanup.policy") == "compact" ? forever : limit("retention.ms");
  target.max_age =
      with_margin(std::min({either_way, retention, limit("message.timestamp.before.max.ms")}));
  target.max_lead = with_margin(std::min(either_way, limit("message.timestamp.after.max.ms")));
  return target;
}

TopicCatalog::TopicCatalog(const KafkaJob& kafka)
    : kafka_(kafka),
      inputs_(kafka.plan().source_topics()),
      fixed_(kafka.plan().fixed_output_topics()) {
  fixed_.push_back(kafka.plan().changelog_topic);
  fixed_.push_back(kafka.plan().dead_letter_topic);
  for (const Link& link : kafka.plan().links_out) fixed_.push_back(link.topic);
}

std::shared_ptr<const Target> TopicCatalog::find(const std::string& name, bool create) {
  if (auto target = known(name)) return target;
  const std::scoped_lock loading(loading_mutex_);
  if (auto target = known(name)) return target;
  if ((create && try_to_create(name)) ||
      std::abs(kafka_.job().clock() - listed_at_) >= miss_interval)
    load(targets_);
  return known(name);
}

/// An event may name a topic that the broker will never create, which must not stop the job.
bool TopicCatalog::try_to_create(const std::string& name) {
  if (refused_.contains(name)) return false;
  try {
    kafka_.create_topic(name);
    return true;
  } catch (const Failure& failure) {
    if (failure.remedy() < Remedy::halt) throw;
    log_warning(kafka_.plan().label(), "{}", failure.what());
    refused_.insert(name);
    return false;
  }
}

bool TopicCatalog::is_input(const std::string& name) const {
  return std::ranges::binary_search(inputs_, name) || matches_a_pattern(kafka_.plan(), name);
}

void TopicCatalog::keep_fresh() {
  const std::scoped_lock loading(loading_mutex_);
  if (std::abs(kafka_.job().clock() - described_at_) < refresh_interval) return;
  load({});
  described_at_ = listed_at_;
  refused_.clear();
  if (!known(kafka_.plan().changelog_topic)) throw kafka_.changelog_deleted();
  for (const std::string& topic : fixed_) {
    if (!known(topic)) throw missing_topic(topic);
  }
}

size_t TopicCatalog::smallest_limit() const {
  const std::scoped_lock lock(targets_mutex_);
  size_t smallest = SIZE_MAX;
  for (const auto& [name, target] : targets_) smallest = std::min(smallest, target->max_bytes);
  return smallest;
}

std::shared_ptr<const Target> TopicCatalog::known(const std::string& name) const {
  const std::scoped_lock lock(targets_mutex_);
  const auto found = targets_.find(name);
  return found == targets_.end() ? nullptr : found->second;
}

bool TopicCatalog::may_write(const std::string& name) const {
  return std::ranges::find(fixed_, name) != fixed_.end() ||
         std::ranges::any_of(kafka_.plan().steps, [&](const Step& step) {
           const auto* sink = std::get_if<SinkSpec>(&step.spec);
           return sink != nullptr && allows(*sink, name);
         });
}

void TopicCatalog::load(Targets kept) {
  const kafka::ClusterMetadata cluster = kafka_.admin().metadata();
  std::vector<std::string> unknown;
  for (const auto& [name, partitions] : cluster.partitions) {
    if (!kept.contains(name) && may_write(name)) unknown.push_back(name);
  }
  for (const auto& [name, config] : kafka_.admin().topic_configs(unknown)) {
    kept[name] =
        std::make_shared<Target>(describe_target(name, cluster.partitions.at(name), config));
  }
  listed_at_ = kafka_.job().clock();
  const std::scoped_lock lock(targets_mutex_);
  targets_ = std::move(kept);
}

}  // namespace weir
