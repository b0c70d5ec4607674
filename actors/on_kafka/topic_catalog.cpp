#include "actors/on_kafka/topic_catalog.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "actors/log.hpp"
#include "actors/on_kafka/write_trial.hpp"
#include "actors/steps/sink.hpp"
#include "config/topic_pattern.hpp"

namespace weir {
namespace {

/// A stream of events for missing topics costs the cluster one request in this time.
constexpr Millis miss_interval = 200;
constexpr Millis refresh_interval = 30'000;
/// In that time, further unlisted topics count as missing, with no request to find out.
constexpr size_t most_asked_about = 1'000;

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
  if (auto target = known(name); target || was_denied(name)) return target;
  const std::scoped_lock loading(loading_mutex_);
  if (auto target = known(name)) return target;
  if ((create && !is_full() && try_to_create(name)) ||
      std::abs(kafka_.job().clock() - listed_at_) >= miss_interval)
    load(targets_);
  if (auto target = known(name)) return target;
  if (!is_hidden_.contains(name) && is_hidden_.size() < most_asked_about)
    is_hidden_[name] = kafka_.admin().is_closed(name);
  return nullptr;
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

bool TopicCatalog::is_full() const {
  const std::scoped_lock lock(targets_mutex_);
  return targets_.size() >= max_target_topics;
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
  is_hidden_.clear();
  if (!known(kafka_.plan().changelog_topic)) throw kafka_.changelog_deleted();
  for (const std::string& topic : fixed_) {
    if (!known(topic)) throw kafka_.unlisted(topic);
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

bool TopicCatalog::is_denied(const std::string& name) const {
  const std::scoped_lock loading(loading_mutex_);
  const auto asked = is_hidden_.find(name);
  return was_denied(name) || (asked != is_hidden_.end() && asked->second);
}

bool TopicCatalog::was_denied(const std::string& name) const {
  return kafka_.denied().contains(name);
}

bool TopicCatalog::is_fixed(const std::string& name) const {
  return std::ranges::find(fixed_, name) != fixed_.end();
}

void TopicCatalog::blame_denied_targets(const Cuts& cuts) const {
  std::map<std::string, const Target*> named;
  for (const auto& cut : cuts) {
    for (const TargetOutputs& outputs : cut->outputs) {
      const Target& target = *outputs.target;
      if (target.file.empty() && !is_fixed(target.topic)) named[target.topic] = &target;
    }
  }
  std::vector<std::string> denied;
  for (const auto& [name, target] : named) {
    if (try_writing(kafka_, *target) != Permission::denied) continue;
    kafka_.denied().set(name, true);
    denied.push_back(name);
  }
  if (denied.empty()) return require_fixed_to_be_writable();
  throw Failure(Remedy::restart_run,
                "the broker denies writing to {}; its events become dead letters",
                fmt::join(denied, ", "));
}

void TopicCatalog::require_fixed_to_be_writable() const {
  for (const std::string& name : fixed_) {
    const auto target = known(name);
    if (!target || try_writing(kafka_, *target) != Permission::denied) continue;
    throw Failure(Remedy::halt,
                  "cannot write to {}: authorization failed; grant Write on it (see "
                  "docs/security.md)",
                  name);
  }
}

bool TopicCatalog::may_write(const std::string& name) const {
  return is_fixed(name) || std::ranges::any_of(kafka_.plan().steps, [&](const Step& step) {
           const auto* sink = std::get_if<SinkSpec>(&step.spec);
           return sink != nullptr && allows(*sink, name);
         });
}

void TopicCatalog::load(Targets kept) {
  const kafka::ClusterMetadata cluster = kafka_.admin().metadata();
  std::vector<std::string> unknown;
  for (const auto& [name, partitions] : cluster.partitions) {
    // A denied topic is tried again only when all are described anew.
    if (!kept.contains(name) && may_write(name) && (kept.empty() || !was_denied(name)))
      unknown.push_back(name);
  }
  std::set<std::string> unreadable;
  for (const auto& [name, config] : kafka_.admin().topic_configs(unknown, &unreadable)) {
    const Target target = describe_target(name, cluster.partitions.at(name), config);
    if (was_denied(name))
      kafka_.denied().set(name, try_writing(kafka_, target) == Permission::denied);
    if (!was_denied(name)) kept[name] = std::make_shared<Target>(target);
  }
  for (const std::string& name : unreadable) {
    if (is_fixed(name))
      throw Failure(Remedy::halt,
                    "the broker denies DescribeConfigs on topic {} (see docs/security.md)", name);
    kafka_.denied().set(name, true);
  }
  listed_at_ = kafka_.job().clock();
  const std::scoped_lock lock(targets_mutex_);
  targets_ = std::move(kept);
}

}  // namespace weir
