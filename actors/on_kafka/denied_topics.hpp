#pragma once

#include <mutex>
#include <set>
#include <string>

namespace weir {

/// The topics that events named and the broker would not let the job write to. It outlives runs.
/// Any thread may use it.
class DeniedTopics {
 public:
  bool contains(const std::string& topic) const {
    const std::scoped_lock lock(mutex_);
    return topics_.contains(topic);
  }

  void set(const std::string& topic, bool is_denied) {
    const std::scoped_lock lock(mutex_);
    is_denied ? void(topics_.insert(topic)) : void(topics_.erase(topic));
  }

 private:
  mutable std::mutex mutex_;
  std::set<std::string> topics_;
};

}  // namespace weir
