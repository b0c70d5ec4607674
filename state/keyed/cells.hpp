#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "state/keyed/blocks.hpp"

namespace weir::keyed {

/// Byte strings of any size by id, where empty means absent. A changed cell stays in RAM until the
/// cut, which stores it once, as blocks.
class Cells {
 public:
  Cells(StateBackend backend, StateReader reader, size_t memory);
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;

  Manifest& manifest() { return manifest_; }
  const StateReader& reader() const { return reader_; }

  /// Valid until the next call.
  std::string_view read(CellId id) {
    const uint32_t* place = places_.find(id);
    return place != nullptr ? changed_[*place].bytes : read_stored(id);
  }

  /// `change` gets the cell as a std::string&, and must not call this object.
  template <class Change>
  void edit(CellId id, Change change) {
    std::string& bytes = open(id);
    changed_bytes_ -= bytes.capacity();
    change(bytes);
    if (bytes.empty()) bytes.shrink_to_fit();
    changed_bytes_ += bytes.capacity();
    ++edits_;
  }

  uint64_t edits() const { return edits_; }
  size_t uncut_bytes() const { return changed_bytes_; }
  void cut(StateChanges& out);

 private:
  struct Changed {
    CellId id;
    size_t stored_size = 0;
    std::string bytes;
  };

  std::string_view read_stored(CellId id);
  std::string& open(CellId id);

  StateReader reader_;
  Manifest manifest_;
  Blocks blocks_;
  /// In the order of their first change, so that keys that arrive together share pages.
  std::vector<Changed> changed_;
  CellTable<uint32_t> places_;
  size_t changed_bytes_ = 0;
  uint64_t edits_ = 0;
  CellId joined_id_;  ///< The last cell read that has several blocks.
  std::string joined_;
};

}  // namespace weir::keyed
