#include "actors/on_kafka/sole_owner.hpp"

#include <thread>

namespace weir {
namespace {

constexpr int poll_ms = 100;
constexpr Millis join_patience = 60'000;

}  // namespace

SoleOwner::SoleOwner(const KafkaJob& kafka) {
  const Failure busy(Remedy::refuse, "nodes are running in group {}; stop them all first",
                     kafka.plan().group_id);
  const Clock& clock = kafka.job().clock;
  const Millis began = clock();
  while (!kafka.group().describe().members.empty()) {
    if (clock() - began > 2 * kafka.session_timeout()) throw Failure(busy);
    std::this_thread::sleep_for(std::chrono::milliseconds(poll_ms));
  }
  Properties properties = kafka.member_properties();
  properties["max.poll.interval.ms"] = "86400000";  // Nothing polls while the command works.
  member_.emplace(
      kafka.plan().label(), properties, std::vector{kafka.plan().changelog_topic},
      kafka::GroupMember::Listener{[this](auto given) { given_ = std::move(given); }, [] {}});
  while (!given_.token) {
    if (clock() - began > join_patience)
      throw Failure(Remedy::halt, "cannot join group {}", kafka.plan().group_id);
    member_->poll(poll_ms);
  }
  if (given_.partitions.size() != kafka.plan().shards) throw Failure(busy);
}

}  // namespace weir
