#pragma once

#include <map>
#include <mutex>
#include <string>

#include "config/plan.hpp"
#include "messages/batch.hpp"

namespace weir {

/// Counts the events on each port of a step by the value of its `count-by`. Any thread may use it.
class ValueCounts {
 public:
  /// Values become labels of metrics, so those past these limits share one.
  static constexpr size_t most_values = 100;  ///< For each port.
  static constexpr size_t longest_value = 100;

  using ByPort = std::map<PortId, std::map<std::string, int64_t>>;

  /// Call it once `step`, which has a `count_by`, has processed the batch.
  void count(const Step& step, Batch& batch);

  ByPort counts() const;

 private:
  mutable std::mutex mutex_;
  ByPort counts_;
};

}  // namespace weir
