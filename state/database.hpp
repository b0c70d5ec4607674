#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>

namespace leveldb {
class DB;
}  // namespace leveldb

namespace weir {

/// One LevelDB. It is opened at its first use and created by its first write; until then it reads
/// as empty. One thread writes, and any may read. Every read verifies checksums, and every failure
/// throws StateError or StateDamaged.
class Database {
 public:
  struct Options {
    bool sync = false;
    size_t memory = 0;
  };

  /// A put, or with no value a delete.
  struct Write {
    std::string key;
    std::optional<std::string_view> value;
  };

  using Visitor = std::function<void(std::string_view key, std::string_view value)>;

  Database(std::filesystem::path path, Options options);
  ~Database();

  const std::filesystem::path& path() const { return path_; }
  bool exists() const;

  std::optional<std::string> get(std::string_view key);
  /// In key order. The visitor must not call this database.
  void scan(std::string_view prefix, const Visitor& visit);
  bool has_keys_from(std::string_view first);

  /// All or nothing.
  void write(std::span<const Write> writes);
  /// In order, in batches that fit the memory. A kill may leave only the first ones.
  void write_in_pieces(std::span<const Write> writes);
  /// Deletes the keys below `bound`, which is no record's key, and gives back their disk.
  void trim_below(std::string_view bound);
  /// Gives back the disk of dead records between two keys that no record has.
  void compact(std::string_view from, std::string_view to);

  /// Closes the database and runs `remove_files` before anyone can open it again.
  void discard(const std::function<void()>& remove_files);
  /// Closes the database for good: later calls throw.
  void retire();

 private:
  enum class IfAbsent { skip, create };

  template <class Action>
  void use(IfAbsent if_absent, Action action);
  void open();
  void close();
  size_t write_buffer() const;

  std::filesystem::path path_;
  Options options_;
  std::shared_mutex mutex_;  ///< Shared to use `db_`, exclusive to open or close it.
  std::unique_ptr<leveldb::DB> db_;
  bool retired_ = false;
  size_t written_ = 0;
};

}  // namespace weir
