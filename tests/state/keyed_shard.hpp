#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "state/keyed_store.hpp"
#include "state/local_state.hpp"
#include "tests/support/temp_dir.hpp"

namespace weir::testing {

/// One shard's keyed store, with a committer and a compacted changelog in miniature.
struct KeyedShard {
  KeyedShard(StateBackend backend, size_t memory) : backend(backend), memory(memory) { reopen(); }

  /// Loses all that is not stored.
  void reopen() {
    store.reset();
    unstored = {};
    local.reset();
    local = std::make_unique<LocalState>(dir.path(), LocalState::Options{false, 8 << 20, 1});
    store = open_keyed_store(backend, local->reader(0, space), memory);
  }

  /// As on a node that never had the shard.
  void restore() {
    local->wipe(0);
    StateChanges all;
    for (const auto& [key, value] : changelog) all.logged.push_back({key, value});
    write(all);
    reopen();
  }

  /// The store goes on for a while before the local store has what it handed over.
  const StateChanges& cut() {
    store_last_cut();
    store->cut(unstored);
    return unstored;
  }

  void store_last_cut() {
    for (const auto& [key, value] : unstored.logged) {
      if (value) {
        changelog[key] = *value;
        largest_record = std::max(largest_record, key.size() + value->size());
        logged_bytes += value->size();
      } else {
        changelog.erase(key);
      }
    }
    write(std::exchange(unstored, {}));
  }

  void commit() {
    cut();
    store_last_cut();
  }

  /// Commits until clean-up has ended.
  void rest() {
    for (int quiet = 0; quiet < 10;) quiet = cut().empty() ? quiet + 1 : 0;
  }

  void write(const StateChanges& changes) const {
    local->write(std::vector<ShardWrite>{{0, changes}});
  }

  size_t changelog_bytes() const {
    size_t bytes = 0;
    for (const auto& [key, value] : changelog) bytes += value.size();
    return bytes;
  }

  StateSpace space{"join", 0};
  StateBackend backend;
  size_t memory;
  TempDir dir;
  std::unique_ptr<LocalState> local;
  std::unique_ptr<KeyedStore> store;
  StateChanges unstored;
  std::map<std::string, std::string> changelog;
  size_t largest_record = 0;
  size_t logged_bytes = 0;
};

}  // namespace weir::testing
