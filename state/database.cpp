#include "state/database.hpp"

#include <algorithm>
#include <mutex>
#include <system_error>

#include <leveldb/db.h>
#include <leveldb/write_batch.h>

#include "state/errors.hpp"
#include "state/lean_env.hpp"
#include "state/state_directory.hpp"

namespace weir {
namespace {

using leveldb::Status;

constexpr leveldb::ReadOptions checked_read = [] {
  leveldb::ReadOptions options;
  options.verify_checksums = true;
  options.fill_cache = false;  // Callers cache what they decoded.
  return options;
}();

leveldb::Slice slice(std::string_view bytes) {
  return {bytes.data(), bytes.size()};
}

std::string_view view(leveldb::Slice bytes) {
  return {bytes.data(), bytes.size()};
}

[[noreturn]] void fail(const std::filesystem::path& path, const Status& status) {
  const std::string cause = status.ToString();
  // This is how a read past the end of a mapped table file shows.
  const bool truncated = cause.ends_with(std::generic_category().message(EINVAL));
  if (status.IsCorruption() || status.IsNotFound() || truncated) throw StateDamaged(path, cause);
  throw StateError(path, cause);
}

std::unique_ptr<leveldb::Iterator> seek(leveldb::DB& db, std::string_view key,
                                        const leveldb::ReadOptions& options = checked_read) {
  std::unique_ptr<leveldb::Iterator> at(db.NewIterator(options));
  at->Seek(slice(key));
  return at;
}

void flush_memtable(leveldb::DB& db) {
  const leveldb::Slice nothing;
  db.CompactRange(&nothing, &nothing);
}

/// Call after a flush. LevelDB rewrites a table only to merge a newer one into it, so the two
/// bounds are deleted too, which makes a table that overlaps all between them.
Status delete_and_compact(leveldb::DB& db, leveldb::WriteBatch& deletes, leveldb::Slice from,
                          leveldb::Slice to) {
  deletes.Delete(from);
  deletes.Delete(to);
  Status status = db.Write({}, &deletes);
  if (status.ok()) db.CompactRange(&from, &to);
  return status;
}

}  // namespace

Database::Database(std::filesystem::path path, Options options)
    : path_(std::move(path)), options_(options) {}

Database::~Database() = default;

bool Database::exists() const {
  return file_exists(path_ / "CURRENT");
}

size_t Database::write_buffer() const {
  // Two memtables at a time, and as much again for the indexes of open tables.
  return std::clamp<size_t>(options_.memory / 3, 64 << 10, 4 << 20);
}

void Database::open() {
  leveldb::Options options;
  options.env = &lean_env(options_.sync);
  options.create_if_missing = true;
  options.paranoid_checks = true;
  options.compression = leveldb::kNoCompression;
  options.write_buffer_size = write_buffer();
  options.max_open_files = 128;
  options.max_file_size = 32 << 20;
  options.block_size = 2 << 10;  // A read of one page checks that page alone.
  make_directories(path_, options_.sync);
  leveldb::DB* db = nullptr;
  if (const Status status = leveldb::DB::Open(options, path_, &db); !status.ok()) {
    fail(path_, status);
  }
  db_.reset(db);
}

/// LevelDB's manifest lists every table since the database was opened, so only closing it now and
/// then keeps that file small.
void Database::close() {
  discard([] {});
}

template <class Action>
void Database::use(IfAbsent if_absent, Action action) {
  Status status;
  if (std::shared_lock shared(mutex_); db_) {
    status = action(*db_);
  } else {
    shared.unlock();
    const std::unique_lock exclusive(mutex_);
    if (retired_) throw StateError(path_, "closed");
    if (!db_ && if_absent == IfAbsent::skip && !exists()) return;
    if (!db_) open();
    status = action(*db_);
  }
  if (status.ok()) return;
  // A failed write may leave half a record in the log, and nothing must be appended to that.
  close();
  fail(path_, status);
}

std::optional<std::string> Database::get(std::string_view key) {
  std::optional<std::string> result;
  use(IfAbsent::skip, [&](leveldb::DB& db) {
    Status status = db.Get(checked_read, slice(key), &result.emplace());
    if (!status.IsNotFound()) return status;
    result.reset();
    return Status::OK();
  });
  return result;
}

void Database::scan(std::string_view prefix, const Visitor& visit) {
  use(IfAbsent::skip, [&](leveldb::DB& db) {
    const auto at = seek(db, prefix);
    for (; at->Valid() && at->key().starts_with(slice(prefix)); at->Next()) {
      visit(view(at->key()), view(at->value()));
    }
    return at->status();
  });
}

bool Database::has_keys_from(std::string_view first) {
  bool found = false;
  use(IfAbsent::skip, [&](leveldb::DB& db) {
    const auto at = seek(db, first);
    found = at->Valid();
    return at->status();
  });
  return found;
}

void Database::write(std::span<const Write> writes) {
  leveldb::WriteBatch batch;
  for (const auto& [key, value] : writes) {
    if (value) {
      batch.Put(key, slice(*value));
    } else {
      batch.Delete(key);
    }
  }
  leveldb::WriteOptions options;
  options.sync = options_.sync;
  use(IfAbsent::create, [&](leveldb::DB& db) { return db.Write(options, &batch); });
  constexpr size_t tables_per_manifest = 1000;
  written_ += batch.ApproximateSize();
  if (written_ < tables_per_manifest * write_buffer()) return;
  written_ = 0;
  close();
}

void Database::write_in_pieces(std::span<const Write> writes) {
  const size_t limit = std::min<size_t>(write_buffer(), 1 << 20);
  while (!writes.empty()) {
    size_t count = 0;
    for (size_t bytes = 0; count < writes.size() && bytes < limit; ++count) {
      bytes += writes[count].key.size() + writes[count].value.value_or("").size();
    }
    write(writes.first(count));
    writes = writes.subspan(count);
  }
}

void Database::trim_below(std::string_view bound) {
  use(IfAbsent::skip, [&](leveldb::DB& db) {
    // In one table with the newest pages, the deletes would have every page rewritten.
    flush_memtable(db);
    leveldb::WriteBatch deletes;
    leveldb::ReadOptions unchecked = checked_read;
    unchecked.verify_checksums = false;  // The compaction checks these blocks.
    auto at = seek(db, "", unchecked);
    for (; at->Valid() && view(at->key()) < bound; at->Next()) deletes.Delete(at->key());
    if (!at->status().ok()) return at->status();
    at.reset();  // It would keep the old files alive.
    return delete_and_compact(db, deletes, "", slice(bound));
  });
  close();
}

void Database::compact(std::string_view from, std::string_view to) {
  use(IfAbsent::skip, [&](leveldb::DB& db) {
    flush_memtable(db);
    leveldb::WriteBatch deletes;
    return delete_and_compact(db, deletes, slice(from), slice(to));
  });
  close();
}

void Database::discard(const std::function<void()>& remove_files) {
  const std::unique_lock exclusive(mutex_);
  db_.reset();
  remove_files();
}

void Database::retire() {
  discard([this] { retired_ = true; });
}

}  // namespace weir
