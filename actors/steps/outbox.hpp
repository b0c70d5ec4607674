#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include <xxhash.h>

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
  struct Tray : TargetOutputs {
    size_t arena = 0;
  };

  /// The tray for the target that the config names. A cut leaves it with no target.
  Tray& fixed() { return fixed_; }

  /// Null unless `open` was called with this name since the last cut.
  Tray* find(std::string_view name) {
    const auto found = trays_.find(name);
    return found == trays_.end() ? nullptr : &found->second;
  }

  void open(std::string_view name, std::shared_ptr<const Target> target) {
    const size_t arena = trays_.size() % arenas_.size();
    trays_[names_.copy(name)] = {{std::move(target)}, arena};
  }

  void add(Tray& tray, const Output& output, Batch& batch) {
    Arena& arena = arenas_[tray.arena];
    Output& kept = tray.records.emplace_back();
    kept.key = arena.copy(output.key);
    kept.value = arena.copy(output.value);
    kept.headers = arena.copy(output.headers);
    kept.timestamp = output.timestamp;
    batch.output_bytes += wire_size(output);
  }

  void hand_over(Cut& cut) {
    for (auto& [name, tray] : trays_) {
      if (!tray.records.empty()) cut.outputs.push_back(std::move(tray));
    }
    trays_.clear();
    names_ = {};
    if (!fixed_.records.empty()) cut.outputs.push_back(std::move(fixed_));
    fixed_ = {};
    for (Arena& arena : arenas_) {
      if (arena.bytes() > 0) cut.arenas.push_back(std::exchange(arena, {}));
    }
  }

 private:
  struct NameHash {
    size_t operator()(std::string_view name) const { return XXH3_64bits(name.data(), name.size()); }
  };
  struct SameName {
    bool operator()(std::string_view a, std::string_view b) const { return same_text(a, b); }
  };

  std::unordered_map<std::string_view, Tray, NameHash, SameName> trays_;
  Arena names_;
  Tray fixed_;
  /// Outputs are read a target at a time, long after they left the CPU's cache, so those of one
  /// target should lie side by side.
  std::array<Arena, 8> arenas_;
};

}  // namespace weir
