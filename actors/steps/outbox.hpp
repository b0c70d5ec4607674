#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "messages/batch.hpp"
#include "messages/cut.hpp"

namespace weir {

/// The bytes that Kafka counts against a topic's limit for this record, alone in a batch.
inline size_t wire_size(const Output& output) {
  constexpr size_t batch_and_record_overhead = 80;
  return output.key.size() + output.value.size() + output.headers.size() +
         batch_and_record_overhead;
}

/// Holds a step's outputs, by target, until the next cut. It copies them, so that input batches
/// can be freed at once.
class Outbox {
 public:
  /// The tray for the target that the config names. A cut leaves it with no target.
  TargetOutputs& fixed() { return fixed_; }

  /// Null unless `open` was called with this name since the last cut.
  TargetOutputs* find(std::string_view name) {
    const auto found = trays_.find(name);
    return found == trays_.end() ? nullptr : &found->second;
  }

  TargetOutputs& open(std::string_view name, std::shared_ptr<const Target> target) {
    return trays_[std::string(name)] = {std::move(target)};
  }

  void add(TargetOutputs& tray, const Output& output, Batch& batch) {
    tray.records.push_back({arena_.copy(output.key), arena_.copy(output.value),
                            arena_.copy(output.headers), output.timestamp});
    batch.output_bytes += wire_size(output);
  }

  void hand_over(Cut& cut) {
    for (auto& [name, tray] : trays_) {
      if (!tray.records.empty()) cut.outputs.push_back(std::move(tray));
    }
    trays_.clear();
    if (!fixed_.records.empty()) cut.outputs.push_back(std::move(fixed_));
    fixed_ = {};
    cut.arenas.push_back(std::exchange(arena_, {}));
  }

 private:
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::unordered_map<std::string, TargetOutputs, NameHash, std::equal_to<>> trays_;
  TargetOutputs fixed_;
  Arena arena_;
};

}  // namespace weir
