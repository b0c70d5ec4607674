#include "actors/monitor/survey.hpp"

#include "actors/heads.hpp"
#include "actors/log.hpp"
#include "actors/monitor/monitor.hpp"
#include "actors/on_kafka/kafka_job.hpp"

namespace weir {
namespace {

constexpr auto patience = std::chrono::seconds(1);
/// Between two look-ups of one kind, however many ask.
constexpr Millis least_pause = 500;
constexpr Millis ends_lifetime = 5'000;

}  // namespace

template <class Value, class LookUp>
Survey::Known<Value> Survey::refreshed(Known<Value>& known, Millis lifetime,
                                       const LookUp& look_up) {
  const Millis now = job_.clock();
  const int64_t restores = job_.monitor->restores();
  std::unique_lock lock(mutex_);
  const bool is_busy = known.pending.valid() &&
                       known.pending.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  const bool is_stale = std::abs(now - known.time) >= lifetime || restores != known.restores ||
                        !job_.monitor->is_running();
  if (!is_busy && is_stale && std::abs(now - known.tried) >= least_pause) {
    known.tried = now;
    known.pending = std::async(std::launch::async, [=, this, &known] {
      try {
        const auto kafka = kafka_.lock();
        if (!kafka) return;
        Value value = look_up(*kafka);
        const std::scoped_lock relock(mutex_);
        std::tie(known.value, known.time, known.restores) = std::tie(value, now, restores);
      } catch (const Failure& failure) {
        write_log(LogLevel::debug, job_.plan.label(), failure.what());
      }
    });
  }
  const auto pending = known.pending;
  lock.unlock();
  if (pending.valid()) pending.wait_for(patience);
  lock.lock();
  return {known.value, known.time};
}

Survey::Members Survey::members() {
  const auto describe = [](const KafkaJob& kafka) {
    const auto group = kafka.group().describe();
    if (!group.stable) throw Failure(Remedy::restart_source, "the group is rebalancing");
    Members members;
    for (const auto& member : group.members)
      members[KafkaJob::address_of(member)] = kafka.shards_and_inputs(member.partitions).first;
    return members;
  };
  return refreshed(members_, forever, describe).value;
}

std::optional<Positions> Survey::ends() {
  const auto inputs =
      refreshed(inputs_, forever, [](const KafkaJob& kafka) { return kafka.inputs(); }).value;
  if (inputs.empty()) return std::nullopt;
  auto ends = refreshed(ends_, 0, [inputs](const KafkaJob& kafka) {
    return kafka.admin().offsets_at(inputs, kafka::Admin::latest);
  });
  if (std::abs(job_.clock() - ends.time) > ends_lifetime) return std::nullopt;
  return std::move(ends.value);
}

int64_t lag_in(const Positions::value_type& input_end, const Positions& next) {
  return std::max<int64_t>(input_end.second.offset - position_in(next, input_end.first).offset, 0);
}

}  // namespace weir
