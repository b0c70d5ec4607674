#include "state/local_state.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "state/database.hpp"
#include "state/state_keys.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;
using Writes = std::vector<Database::Write>;

// The head database's keys start with one of these, and all but the note go on with a shard.
constexpr char head_table = 'h';
constexpr char note_table = 'n';
constexpr char offset_table = 'o';
constexpr char record_table = 'r';

std::string shard_key(char table, ShardId shard) {
  std::string key(1, table);
  ByteWriter(key).put(shard);
  return key;
}

std::string record_key(ShardId shard, std::string_view key) {
  return shard_key(record_table, shard).append(key);
}

size_t head_memory(const LocalState::Options& options) {
  return options.memory / 8;
}

/// The shard's puts or its deletes of paged records, by space, each in key order. Pages then never
/// overlap older table files, and an index's mark follows its chunks.
std::map<std::string_view, Writes> paged_writes(const StateChanges& changes, bool puts) {
  std::map<std::string_view, Writes> by_space;
  for (const auto* records : {&changes.logged, &changes.derived}) {
    for (const auto& [key, value, is_withheld] : *records) {
      if (value.has_value() != puts || is_withheld || !is_paged(key)) continue;
      by_space[space_prefix(key)].push_back({key, value});
    }
  }
  for (auto& [space, writes] : by_space) {
    std::ranges::stable_sort(writes, {}, &Database::Write::key);
  }
  return by_space;
}

}  // namespace

LocalState::LocalState(fs::path dir, Options options)
    : options_(options),
      directory_(std::move(dir), options.sync),
      head_(std::make_shared<Database>(directory_.head(),
                                       Database::Options{options.sync, head_memory(options)})) {
  try {
    open();
  } catch (const StateDamaged& damage) {
    if (options_.sync) throw;
    damage_ = damage.what();
    wipe_all();
  }
}

LocalState::~LocalState() {
  head_->retire();
  for (const auto& [path, pages] : pages_) pages->retire();
  try {
    directory_.end_writes();
  } catch (const StateError&) {
    // The store stays marked as unsynced, as it would after a kill.
  }
}

void LocalState::open() {
  if (!directory_.holds_store()) {
    // A synced store is never wiped, so one that is half made holds nothing yet.
    if (options_.sync && (!shards().empty() || file_exists(directory_.pages())))
      throw StateDamaged(directory_.path(), "its format file is missing");
    return wipe_all();
  }
  directory_.begin_writes();
  directory_.stamp();
  std::set<fs::path> owned;
  for (const ShardId shard : shards()) {
    if (stored(shard)) owned.insert(directory_.pages(shard));
  }
  // What a kill left of a wipe, or of a shard's first write.
  directory_.empty_trash();
  for (const fs::path& path : list_directory(directory_.pages())) {
    if (!owned.contains(path)) remove_shard_pages(path);
  }
}

std::optional<StoredShard> LocalState::stored(ShardId shard) const {
  const auto offset = head_->get(shard_key(offset_table, shard));
  if (!offset) return std::nullopt;
  try {
    ByteReader in(*offset);
    StoredShard result{std::nullopt, in.get<int64_t>(), in.get<Millis>()};
    if (!in.done()) result.lacks_after = in.get<int64_t>();
    if (const auto head = head_->get(shard_key(head_table, shard))) {
      result.head = decode_head(*head);
    }
    return result;
  } catch (const FormatError& error) {
    throw StateDamaged(head_->path(), "shard " + std::to_string(shard) + ": " + error.what());
  }
}

std::vector<ShardId> LocalState::shards() const {
  std::vector<ShardId> result;
  head_->scan({&offset_table, 1}, [&](std::string_view key, std::string_view) {
    result.push_back(ByteReader(key.substr(1)).get<ShardId>());
  });
  return result;
}

std::string LocalState::note() const {
  return head_->get({&note_table, 1}).value_or("");
}

uintmax_t LocalState::disk_bytes(ShardId shard) const {
  uintmax_t bytes = 0;
  for (const fs::path& database : list_directory(directory_.pages(shard)))
    bytes += bytes_in(database);
  return bytes;
}

StateReader LocalState::reader(ShardId shard, StateSpace space) {
  auto pages = pages_at(directory_.pages(shard, space));
  return {std::move(space), head_, record_key(shard, ""), std::move(pages)};
}

void LocalState::write(std::span<const ShardWrite> writes, std::optional<std::string_view> note) {
  for (const ShardWrite& write : writes) write_pages(write, /*puts=*/true);
  commit(writes, note);
  std::set<ShardId> emptied;
  for (const ShardWrite& write : writes) {
    for (const std::string& bound : write.changes.trim_below) {
      if (trim(write.shard, bound) && write.changes.withheld_since == forever)
        emptied.insert(write.shard);
    }
    write_pages(write, /*puts=*/false);
  }
  // Input has stopped, so no later writes will push the dead tails and old heads out.
  if (!emptied.empty()) {
    head_->compact(record_key(*emptied.begin(), ""), record_key(*emptied.rbegin() + 1, ""));
  }
}

void LocalState::write_pages(const ShardWrite& write, bool puts) {
  for (auto& [prefix, records] : paged_writes(write.changes, puts)) {
    const StateSpace space = *space_of(records.front().key);
    // What a trim has removed needs no delete, and must not come back when a restore goes over it.
    const std::string trimmed =
        head_->get(record_key(write.shard, StateKeys(space).trim_mark())).value_or("");
    std::erase_if(records, [&](const Database::Write& one) { return one.key < trimmed; });
    const auto pages = pages_at(directory_.pages(write.shard, space));
    if (puts || pages->exists()) pages->write_in_pieces(records);
  }
}

void LocalState::commit(std::span<const ShardWrite> writes, std::optional<std::string_view> note) {
  Writes batch;
  std::deque<std::string> encoded;
  for (const auto& [shard, changes, stored] : writes) {
    for (const auto* records : {&changes.logged, &changes.derived}) {
      for (const auto& [key, value, is_withheld] : *records) {
        if (key == head_key || key == claim_key || is_paged(key)) continue;
        if (space_prefix(key).empty()) {
          throw StateError(directory_.path(), "a record to store has a key that weir never writes");
        }
        batch.push_back({record_key(shard, key), value});
      }
    }
    ByteWriter(encoded.emplace_back()).put(stored.changelog_offset).put(stored.time);
    if (stored.lacks_after) ByteWriter(encoded.back()).put(*stored.lacks_after);
    batch.push_back({shard_key(offset_table, shard), encoded.back()});
    if (!stored.head) continue;
    batch.push_back(
        {shard_key(head_table, shard), encoded.emplace_back(encode_head(*stored.head))});
  }
  if (note) batch.push_back({{note_table}, note});
  head_->write(batch);
}

/// True if no page is left.
bool LocalState::trim(ShardId shard, const std::string& bound) {
  const StateSpace space = space_of(bound).value();
  const auto pages = pages_at(directory_.pages(shard, space));
  const bool emptied = !pages->has_keys_from(bound);
  if (emptied) {
    remove_pages(pages->path());
  } else {
    pages->trim_below(bound);
  }
  head_->write(Writes{{record_key(shard, StateKeys(space).trim_mark()), bound}});
  return emptied;
}

void LocalState::wipe(ShardId shard) {
  Writes deletes{{shard_key(head_table, shard)}, {shard_key(offset_table, shard)}};
  head_->scan(record_key(shard, ""), [&](std::string_view key, std::string_view) {
    deletes.push_back({std::string(key)});
  });
  head_->write(deletes);
  remove_shard_pages(directory_.pages(shard));
}

void LocalState::keep_only(ShardId shard, const Head& head) {
  const std::string prefix = record_key(shard, "");
  Writes deletes;
  head_->scan(prefix, [&](std::string_view key, std::string_view) {
    const StateSpace space = space_of(key.substr(prefix.size())).value();
    const auto listed = head.keyed_steps.find(space.step);
    if (listed == head.keyed_steps.end() || listed->second.epoch != space.epoch) {
      deletes.push_back({std::string(key)});
    }
  });
  if (!deletes.empty()) head_->write(deletes);

  std::set<fs::path> kept;
  for (const auto& [step, state] : head.keyed_steps) {
    kept.insert(directory_.pages(shard, {step, state.epoch}));
  }
  for (const fs::path& path : list_directory(directory_.pages(shard))) {
    if (!kept.contains(path)) remove_pages(path);
  }
}

void LocalState::wipe_all() {
  directory_.unstamp();
  head_->discard([&] { directory_.remove(directory_.head()); });
  {
    const std::lock_guard lock(pages_mutex_);
    for (const auto& [path, pages] : pages_) {
      pages->discard([&, &path = path] { directory_.remove(path); });
    }
  }
  directory_.remove(directory_.pages());
  directory_.begin_writes();
  head_->write({});
  directory_.stamp();
}

void LocalState::remove_pages(const fs::path& path) {
  pages_at(path)->discard([&] { directory_.remove(path); });
}

void LocalState::remove_shard_pages(const fs::path& path) {
  for (const fs::path& space : list_directory(path)) remove_pages(space);
  directory_.remove(path);
}

std::shared_ptr<Database> LocalState::pages_at(const fs::path& path) {
  const std::lock_guard lock(pages_mutex_);
  auto& pages = pages_[path];
  if (!pages) {
    const size_t share =
        (options_.memory - head_memory(options_)) / std::max<size_t>(options_.page_databases, 1);
    pages = std::make_shared<Database>(path, Database::Options{options_.sync, share});
  }
  return pages;
}

}  // namespace weir
