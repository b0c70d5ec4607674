#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <boost/container/static_vector.hpp>

#include "state/keyed/cells.hpp"
#include "state/keyed/node.hpp"

namespace weir::keyed {

/// An ordered map of byte strings: a B+ tree with a cell for each node. A small one is its root
/// alone, and an empty one is nothing. Views last until the next use of the cells, and must not be
/// passed back in.
class Tree {
 public:
  /// It survives changes to the tree, but its value is such a view.
  struct Cursor {
    std::string key;
    std::string_view value;
    CellId leaf;
    uint32_t index = 0;
    uint64_t edits = 0;  ///< While the cells have had no more, `leaf` and `index` hold.
  };

  explicit Tree(Cells& cells, CellId root = {}) : cells_(cells), root_(root) {}

  CellId root() const { return root_; }
  void set_root(CellId root) { root_ = root; }

  std::optional<std::string_view> get(std::string_view key);
  void put(std::string_view key, std::string_view value);
  /// The keys are new, and rise. Those that share a leaf go in at once.
  void insert_sorted(std::span<const Node::Entry> entries);
  void erase(std::string_view key);
  void erase_prefix(std::string_view prefix);
  void clear();

  // Each of these moves the cursor from its key, and returns false if no entry is there.
  bool seek(Cursor& cursor);  ///< To that key, or else the next.
  bool next(Cursor& cursor);
  bool previous(Cursor& cursor);

  /// Erases what `get`, `seek` or `previous` found, as this tree's last call, and with a `count`
  /// the entries that follow in its leaf.
  void erase_found(uint32_t count = 1);
  /// Adds the key that `get` missed, as this tree's last call.
  void insert_missed(std::string_view key, std::string_view value);
  /// The same, but over the entry at `old_key`. False unless that is a neighbour of the same size.
  bool replace_beside_missed(std::string_view old_key, std::string_view key,
                             std::string_view value);

 private:
  struct Step {
    CellId id;
    uint32_t index = 0;
  };
  /// A branch is split into two that each have two children, so no tree gets deeper.
  using Path = boost::container::static_vector<Step, 64>;
  enum class Direction { forward, back };

  /// The way to the leaf of the last search, and the keys that lead there. A queue's searches
  /// nearly always end in the same leaf as the one before.
  struct Shortcut {
    CellId root;
    Path path;
    std::string from;
    std::string to;  ///< Empty for no bound.
    uint64_t reshapes = 0;
  };

  Node descend(std::string_view key);
  bool shortcut_leads_to(std::string_view key) const;
  Node descend_branches(Node node, std::string_view key);
  Node enter(const Node& branch);
  std::optional<Node> neighbour(Direction direction);
  std::optional<Node> first_from(std::string_view key);
  void point(Cursor& cursor, const Node& leaf, Step at) const;
  void insert_here(std::span<const Node::Entry> entries);
  void split_upwards(bool grows_at_end);
  void remove_empty_nodes();
  void move(CellId from, CellId to);
  CellId new_cell() { return {cells_.manifest().next_number++, 0}; }

  Cells& cells_;
  CellId root_;
  Path path_;  ///< From the root to the leaf of the last search.
  Shortcut shortcut_;
};

}  // namespace weir::keyed
