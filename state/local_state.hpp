#pragma once

// One job's committed state on this node: a head database for heads and small mutable records,
// and for each shard and space a page database for records that are written once.
//
// A write is atomic across shards and survives a kill; with `sync`, a power cut too. One thread
// calls the methods that change the store. The others, and readers, may be used from any thread.

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "messages/head.hpp"
#include "messages/state_changes.hpp"
#include "state/changelog.hpp"
#include "state/errors.hpp"
#include "state/state_directory.hpp"
#include "state/state_reader.hpp"

namespace weir {

struct StoredShard {
  std::optional<Head> head;  ///< None until a restore has met one.
  int64_t changelog_offset = -1;
  Millis time = 0;
  /// An earlier offset, if pages that were logged after it may be missing.
  std::optional<int64_t> lacks_after;

  int64_t whole_up_to() const { return lacks_after.value_or(changelog_offset); }
  bool operator==(const StoredShard&) const = default;
};

struct ShardWrite {
  ShardId shard = 0;
  StateChanges changes;  ///< Heads, claims and withheld pages among its records are passed over.
  StoredShard stored;    ///< With no head, the stored head stays.
};

class LocalState {
 public:
  struct Options {
    /// Sync every write, because there is no changelog to restore from.
    bool sync = false;
    /// Bytes for all of LevelDB's buffers.
    size_t memory = 64 << 20;
    /// How many page databases are expected to share them: shards times keyed steps.
    size_t page_databases = 16;
  };

  /// Locks `dir`. A store that is damaged, or was open when the host went down, is wiped; with
  /// `sync`, that throws StateDamaged. Damage to pages shows only when they are read.
  LocalState(std::filesystem::path dir, Options options);
  /// Makes everything durable.
  ~LocalState();

  /// Why the store was wiped when it was opened. Empty if it was not.
  const std::string& damage() const { return damage_; }

  std::optional<StoredShard> stored(ShardId shard) const;
  std::vector<ShardId> shards() const;
  std::string note() const;
  /// What the shard's page databases take on disk.
  uintmax_t disk_bytes(ShardId shard) const;
  StateReader reader(ShardId shard, StateSpace space);

  /// Puts pages, then commits all else in one batch, then deletes and trims pages. A note is a
  /// job-level string that replaces the last one.
  void write(std::span<const ShardWrite> writes,
             std::optional<std::string_view> note = std::nullopt);

  void wipe(ShardId shard);
  /// Drops the shard's spaces whose step or epoch `head` does not list.
  void keep_only(ShardId shard, const Head& head);
  /// Works whatever the damage.
  void wipe_all();

 private:
  void open();
  void write_pages(const ShardWrite& write, bool puts);
  void commit(std::span<const ShardWrite> writes, std::optional<std::string_view> note);
  bool trim(ShardId shard, const std::string& bound);
  void remove_pages(const std::filesystem::path& path);
  void remove_shard_pages(const std::filesystem::path& path);
  std::shared_ptr<Database> pages_at(const std::filesystem::path& path);

  Options options_;
  std::string damage_;
  StateDirectory directory_;
  std::shared_ptr<Database> head_;
  std::mutex pages_mutex_;
  std::map<std::filesystem::path, std::shared_ptr<Database>> pages_;
};

}  // namespace weir
