#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "state/local_state.hpp"
#include "state/seen_keys.hpp"
#include "tests/support/temp_dir.hpp"

namespace weir::testing {

inline const StateSpace dedup_space{"dedup", 0};

inline Head dedup_head() {
  return {.job = {7, 1}, .shards = 1, .keyed_steps = {{dedup_space.step, {}}}};
}

inline Fingerprint key_number(uint64_t number) {
  return fingerprint(std::to_string(number), 0);
}

inline size_t disk_use(const std::filesystem::path& directory) {
  size_t bytes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    std::error_code gone_or_no_file;
    const size_t size = entry.file_size(gone_or_no_file);
    if (!gone_or_no_file) bytes += size;
  }
  return bytes;
}

/// One shard's dedup state, with a committer and a changelog in miniature.
struct DedupShard {
  DedupShard(Millis ttl, size_t memory) : ttl(ttl), memory(memory) { reopen(); }

  /// Loses all that is not committed.
  void reopen() {
    seen.reset();
    local.reset();
    local = std::make_unique<LocalState>(dir.path(), LocalState::Options{false, 2 << 20, 1});
    open_keys();
  }

  void open_keys() {
    seen = std::make_unique<SeenKeys>(local->reader(0, dedup_space), ttl, memory);
  }

  StateChanges cut(Millis now) const {
    StateChanges changes;
    seen->cut(now, changes);
    return changes;
  }

  void store(const StateChanges& changes) const {
    local->write(std::vector<ShardWrite>{{0, changes, {dedup_head()}}});
  }

  StateChanges commit(Millis now) {
    StateChanges changes = cut(now);
    changelog.insert(changelog.end(), changes.logged.begin(), changes.logged.end());
    store(changes);
    return changes;
  }

  void record_range(uint64_t from, uint64_t to, Millis time) const {
    for (uint64_t number = from; number < to; ++number) seen->record(key_number(number), time);
  }

  size_t count_held(uint64_t from, uint64_t to) const {
    size_t held = 0;
    for (uint64_t number = from; number < to; ++number) {
      if (seen->find(key_number(number))) ++held;
    }
    return held;
  }

  /// What compaction would leave of the changelog, tombstones gone too.
  std::map<std::string, std::string> live_records() const {
    std::map<std::string, std::string> live;
    for (const auto& [key, value, is_withheld] : changelog) {
      if (value) {
        live[key] = *value;
      } else {
        live.erase(key);
      }
    }
    return live;
  }

  Millis ttl;
  size_t memory;
  TempDir dir;
  std::unique_ptr<LocalState> local;
  std::unique_ptr<SeenKeys> seen;
  std::vector<StateRecord> changelog;
};

}  // namespace weir::testing
