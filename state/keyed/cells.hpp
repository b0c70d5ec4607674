#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "state/keyed/blocks.hpp"
#include "state/keyed/draft.hpp"

namespace weir::keyed {

/// Byte strings of any size by id, where empty means absent. A changed cell stays in RAM until the
/// cut, which stores it once, as blocks.
class Cells {
 public:
  Cells(StateBackend backend, StateReader reader, size_t memory, Millis withhold_for);
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;

  Manifest& manifest() { return manifest_; }
  const StateReader& reader() const { return reader_; }

  void prefetch(CellId id) {
    places_.prefetch(id);
    blocks_.prefetch(id);
  }
  /// Valid until the next call.
  std::string_view read(CellId id) {
    if (id != recent_.id) look_up(id);
    return recent_.changed != nullptr ? recent_.changed->draft.view() : recent_.stored;
  }

  /// Valid until the next edit. A view of a draft lasts until that draft changes.
  Draft& edit(CellId id) {
    const std::string_view bytes = read(id);
    const bool is_first = recent_.changed == nullptr;
    Draft& draft = begin_change(id);
    if (is_first) draft.assign(bytes);
    return draft;
  }
  void erase(CellId id) { begin_change(id).resize(0); }

  uint64_t edits() const { return edits_; }
  /// Counts the times that any tree gained or lost a node below its root.
  uint64_t& reshapes() { return reshapes_; }
  size_t uncut_bytes() const;
  void cut(Millis now, StateChanges& out);

 private:
  struct Changed {
    CellId id;
    size_t stored_size = 0;
    Draft draft;
  };

  /// The cell that was last used, which an operator's next call nearly always wants again.
  struct Recent {
    CellId id;
    Changed* changed = nullptr;
    std::string_view stored;
  };

  void look_up(CellId id);
  /// A new draft is empty.
  Draft& begin_change(CellId id);
  std::string_view read_stored(CellId id);

  StateReader reader_;
  Manifest manifest_;
  Blocks blocks_;
  /// In the order of their first change, so that keys that arrive together share pages.
  std::vector<Changed> changed_;
  CellTable<uint32_t> places_;
  Draft::Memory drafts_;
  Recent recent_;
  uint64_t edits_ = 0;
  uint64_t reshapes_ = 0;
  CellId joined_id_;  ///< The last cell read that has several blocks.
  std::string joined_;
};

}  // namespace weir::keyed
