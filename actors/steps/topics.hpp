#pragma once

#include <memory>
#include <string>

#include "messages/cut.hpp"
#include "messages/failure.hpp"

namespace weir {

inline Failure missing_topic(const std::string& name) {
  return {Remedy::halt, "topic {} does not exist; create it, or pass --create-topics", name};
}

/// Events can make a job create topics, or files, until it has this many.
inline constexpr size_t max_target_topics = 10'000;

/// Where sinks find their targets. Any thread may ask.
class Topics {
 public:
  virtual ~Topics() = default;

  /// Null if the topic does not exist. `name` is a legal topic name.
  virtual std::shared_ptr<const Target> find(const std::string& name, bool create) = 0;

  /// For a topic that the config names: the job cannot run without it.
  std::shared_ptr<const Target> require(const std::string& name) {
    if (auto target = find(name, false)) return target;
    throw missing_topic(name);
  }

  /// Where a shard writes to a later stage.
  virtual std::shared_ptr<const Target> link(const std::string& topic, ShardId shard) {
    auto target = std::make_shared<Target>(*require(topic));
    target->only_partition = static_cast<int32_t>(shard);
    return target;
  }

  /// Why `find` gave null, if the topic does exist.
  virtual bool is_denied(const std::string& /*name*/) const { return false; }

  /// Whether `find` creates no more, since there are `max_target_topics`.
  virtual bool is_full() const { return false; }

  /// Whether writing to the topic would feed the job its own output.
  virtual bool is_input(const std::string& name) const = 0;
};

}  // namespace weir
