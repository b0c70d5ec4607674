#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "state/keyed/cell_table.hpp"
#include "state/keyed/manifest.hpp"
#include "state/keyed_store.hpp"

namespace weir::keyed {

/// Blocks that are each a record of their own. That is slower than the page log, but takes no RAM.
class Shelf {
 public:
  Shelf(StateBackend backend, const StateReader& reader, Manifest& manifest);

  /// Empty if absent. Valid until the next call.
  std::string_view get(CellId id);

  void begin_cut();
  void add(CellId id, std::string_view block, StateChanges& out);
  void remove(CellId id, StateChanges& out);

 private:
  struct Lookup {
    CellId id;
    std::string block;
  };

  std::string key_of(CellId id) const;

  bool holds_all_;
  const StateReader& reader_;
  Manifest& manifest_;
  std::string prefix_;
  /// Every block, or else the last cut's changes, which the local store may still lack.
  std::map<CellId, std::string> held_;
  std::array<Lookup, 16> recent_;
};

}  // namespace weir::keyed
