#include "actors/on_kafka/write_trial.hpp"

#include "actors/kafka/producer.hpp"

namespace weir {

// A broker checks permission before size, so a record that is too large tests the one and is
// stopped by the other.
Permission try_writing(const KafkaJob& kafka, const Target& target) {
  constexpr size_t largest_trial = 16 << 20;
  if (target.max_bytes > largest_trial) return Permission::unknown;
  Properties properties = kafka.producer_properties(SIZE_MAX);
  properties["transactional.id"] += ".trial";
  properties.erase("compression.type");
  properties["compression.codec"] = "none";
  const std::string too_large(target.max_bytes + 1, ' ');
  const Cancellation never;
  kafka::Producer producer(kafka.plan().label(), properties, never);
  producer.initialise();
  producer.begin();
  try {
    producer.send(producer.topic(target.topic), 0, {.value = too_large});
    producer.flush();
  } catch (const Failure& failure) {
    if (failure.remedy() == Remedy::halt) return Permission::denied;
    if (failure.remedy() != Remedy::restart_few_times) throw;
  }
  return Permission::granted;
}

}  // namespace weir
