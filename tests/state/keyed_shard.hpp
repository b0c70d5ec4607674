#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "state/keyed_store.hpp"
#include "state/local_state.hpp"
#include "state/resume_point.hpp"
#include "tests/support/temp_dir.hpp"

namespace weir::testing {

/// One shard's keyed store, with a committer and a compacted changelog in miniature.
struct KeyedShard {
  KeyedShard(StateBackend backend, size_t memory, Millis withhold_for = 0)
      : backend(backend), memory(memory), withhold_for(withhold_for) {
    reopen();
  }

  /// Loses all that is not stored.
  void reopen() {
    store.reset();
    unstored = {};
    local.reset();
    local = std::make_unique<LocalState>(dir.path(), LocalState::Options{false, 8 << 20, 1});
    for (const auto& records : std::span(commits).subspan(lacks_from.value_or(commits.size())))
      write({.logged = records});
    commits.clear();
    lacks_from.reset();
    resume_point = ResumePoint(0);
    store = open_keyed_store(backend, local->reader(0, space), memory, withhold_for);
    set_now(now);
  }

  void set_now(Millis time) { store->set_now(now = time); }

  /// As on a node that never had the shard.
  void restore() {
    local->wipe(0);
    lacks_from.reset();
    StateChanges all;
    for (const auto& [key, value] : changelog) all.logged.push_back({key, value});
    write(all);
    reopen();
  }

  /// The store goes on for a while before the local store has what it handed over.
  const StateChanges& cut() {
    store_last_cut();
    store->cut(unstored);
    cut_at = now;
    return unstored;
  }

  void store_last_cut() {
    if (withhold_for > 0 && !unstored.empty()) {
      for (StateRecord& record : commits.emplace_back(unstored.logged)) record.is_withheld = false;
      lacks_from = resume_point.note(cut_at, std::ssize(commits), unstored.withheld_since);
    }
    for (const auto& [key, value, is_withheld] : unstored.logged) {
      if (value) {
        changelog[key] = *value;
        largest_record = std::max(largest_record, key.size() + value->size);
        logged_bytes += value->size;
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
  Millis withhold_for;
  Millis now = 0;
  Millis cut_at = 0;
  TempDir dir;
  std::unique_ptr<LocalState> local;
  std::unique_ptr<KeyedStore> store;
  StateChanges unstored;
  std::map<std::string, std::string> changelog;
  /// Since it was opened, if pages are withheld. An offset counts commits.
  std::vector<std::vector<StateRecord>> commits;
  ResumePoint resume_point{0};
  std::optional<size_t> lacks_from;
  size_t largest_record = 0;
  size_t logged_bytes = 0;
};

}  // namespace weir::testing
