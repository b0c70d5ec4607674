#pragma once

#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "actors/job.hpp"

namespace weir {

class KafkaJob;

/// What only Kafka knows of a stage. It asks only on demand.
/// A caller waits for a moment at most, so that an outage does not hide the node's own figures.
class Survey {
 public:
  using Members = std::map<std::string, std::vector<ShardId>>;  ///< By address.

  Survey(const Job& job, std::weak_ptr<const KafkaJob> kafka)
      : job_(job), kafka_(std::move(kafka)) {}

  /// As last known. They are looked up again once the node has seen a rebalance.
  Members members();
  /// The end of each input. None while Kafka does not answer.
  std::optional<Positions> ends();

 private:
  template <class Value>
  struct Known {
    Value value;
    Millis time = never;
    int64_t restores = -1;  ///< The node's count of them, at that time.
    Millis tried = never;
    std::shared_future<void> pending;
  };

  template <class Value, class LookUp>
  Known<Value> refreshed(Known<Value>& known, Millis lifetime, const LookUp& look_up);

  const Job& job_;
  std::weak_ptr<const KafkaJob> kafka_;  ///< Gone once the stage has ended.
  std::mutex mutex_;
  // Last, since their end waits for look-ups that use the rest.
  Known<Members> members_;
  Known<std::vector<Input>> inputs_;
  Known<Positions> ends_;
};

/// How many offsets of `input` lie beyond `next`.
int64_t lag_in(const Positions::value_type& input_end, const Positions& next);

}  // namespace weir
