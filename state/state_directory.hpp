#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "messages/position.hpp"
#include "state/changelog.hpp"

namespace weir {

enum class StoreKind { kafka, files };

/// Where in a node's state directory a job's stage keeps its store.
std::filesystem::path store_path(const std::filesystem::path& state_dir, const std::string& label,
                                 StoreKind kind);

/// A local store's directory: its lock, its format, whether it can be trusted after a reboot, and
/// where its databases lie. Every failure throws StateError.
class StateDirectory {
 public:
  /// Creates the directory if need be, and holds its lock for this object's life.
  StateDirectory(std::filesystem::path path, bool sync);
  StateDirectory(const StateDirectory&) = delete;
  StateDirectory& operator=(const StateDirectory&) = delete;
  ~StateDirectory();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path head() const { return path_ / "head"; }
  std::filesystem::path pages() const { return path_ / "pages"; }
  std::filesystem::path pages(ShardId shard) const;
  std::filesystem::path pages(ShardId shard, const StateSpace& space) const;

  /// Whether a store is here. Throws if it has a newer format, and StateDamaged if a reboot may
  /// have lost some of its writes, or its head database has lost files or their ends.
  bool holds_store() const;
  /// The last step in creating a store.
  void stamp();
  /// The first step in removing one.
  void unstamp();

  /// Call before the first write, with every database closed.
  void begin_writes();
  /// Makes all writes durable. Call with every database closed.
  void end_writes();

  /// Removes a directory in here, if it exists, so that a kill leaves all of it or nothing.
  void remove(const std::filesystem::path& directory);
  /// Finishes a removal that was cut short.
  void empty_trash();

 private:
  void sync_all();
  void require_whole_head() const;

  std::filesystem::path path_;
  bool sync_;
  int lock_ = -1;
};

bool file_exists(const std::filesystem::path& path);

/// Empty if the directory does not exist.
std::vector<std::filesystem::path> list_directory(const std::filesystem::path& path);

/// The size of its own files.
uintmax_t bytes_in(const std::filesystem::path& directory);

void make_directories(const std::filesystem::path& path, bool sync);

}  // namespace weir
