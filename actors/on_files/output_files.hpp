#pragma once

#include <filesystem>

#include "messages/cut.hpp"
#include "state/local_state.hpp"

namespace weir {

/// Appends the cuts' outputs that go to files, a line a record, and syncs them.
void append_to_files(const Cuts& cuts);

/// Commits output files together with the local store.
///
/// The files' lengths are stored before anything is appended, and dropped by the write that commits
/// the cuts; lengths found at start undo an interrupted append. Other jobs may share the directory:
/// a lock keeps them out during a commit, and a marker file until an interrupted one is undone.
class OutputDirectory {
 public:
  /// Undoes an interrupted commit, wherever it wrote.
  OutputDirectory(const std::filesystem::path& directory, LocalState& state,
                  const std::filesystem::path& state_directory);

  const std::filesystem::path& path() const { return directory_; }

  void commit(const Cuts& cuts);

 private:
  void undo_interrupted_commit();
  void remove_own_marker(const std::filesystem::path& marker) const;

  std::filesystem::path directory_;
  LocalState& state_;
  std::filesystem::path owner_;
};

}  // namespace weir
