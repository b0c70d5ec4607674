#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace weir::chaos {

/// What went wrong: how often for each kind of mistake, and its first example. Any thread may call.
class Findings {
 public:
  void add(const std::string& kind, const std::string& example) {
    const std::scoped_lock lock(mutex_);
    ++kinds_.try_emplace(kind, Kind{example}).first->second.count;
  }

  /// A line for each kind; empty if all is well.
  std::string report() const {
    const std::scoped_lock lock(mutex_);
    std::string lines;
    for (const auto& [name, kind] : kinds_) {
      lines += name + " (" + std::to_string(kind.count) + "): " + kind.example + "\n";
    }
    return lines;
  }

 private:
  struct Kind {
    std::string example;
    uint64_t count = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Kind> kinds_;
};

}  // namespace weir::chaos
