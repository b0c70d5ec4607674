#include "state/keyed/tree.hpp"

#include <algorithm>

#include "state/codec.hpp"

namespace weir::keyed {
namespace {

/// A change rewrites its whole node, so nodes are small.
constexpr size_t max_node_bytes = 2 << 10;

bool is_overfull(const Node& node) {
  return node.bytes().size() > max_node_bytes && node.size() >= (node.is_branch() ? 4 : 2);
}

CellId child_of(const Node& branch, uint32_t index) {
  return {from_bytes<uint64_t>(branch.value(index)), 0};
}

void add_child(Draft& branch, uint32_t index, std::string_view lowest_key, CellId child) {
  std::string number;
  const Node::Entry entry{lowest_key, to_bytes(number, child.low)};
  Node::insert(branch, Node::Kind::branch, index, {&entry, 1});
}

/// A walk through keys that are out of order might never end.
void require_order(bool holds, const Cells& cells) {
  if (!holds) cells.reader().report_damage("a tree is out of order");
}

/// The shortest key that parts the entries before `index` from the rest.
std::string_view separator(const Node& node, uint32_t index) {
  const std::string_view key = node.key(index);
  if (node.is_branch()) return key;
  return key.substr(0, std::ranges::mismatch(key, node.key(index - 1)).in1 - key.begin() + 1);
}

}  // namespace

std::optional<std::string_view> Tree::get(std::string_view key) {
  const Node leaf = descend(key);
  const uint32_t index = path_.back().index;
  return leaf.has(index, key) ? std::optional(leaf.value(index)) : std::nullopt;
}

void Tree::put(std::string_view key, std::string_view value) {
  const Node leaf = descend(key);
  if (const Step at = path_.back(); leaf.has(at.index, key)) {
    const std::string_view old = leaf.value(at.index);
    const ptrdiff_t old_at = old.data() - leaf.bytes().data();
    Draft& draft = cells_.edit(at.id);
    if (old.size() == value.size()) return void(copy_text(draft.data() + old_at, value));
    Node::erase(draft, at.index, at.index + 1);
  }
  insert_missed(key, value);
}

void Tree::insert_missed(std::string_view key, std::string_view value) {
  const Node::Entry entry{key, value};
  insert_here({&entry, 1});
}

bool Tree::replace_beside_missed(std::string_view old_key, std::string_view key,
                                 std::string_view value) {
  if (old_key.size() != key.size()) return false;
  const Step at = path_.back();
  const Node leaf(cells_.read(at.id));
  const uint32_t index = leaf.has(at.index, old_key) ? at.index : at.index - 1;
  if (!leaf.has(index, old_key) || leaf.value(index).size() != value.size()) return false;
  const ptrdiff_t old_at = leaf.key(index).data() - leaf.bytes().data();
  copy_text(copy_text(cells_.edit(at.id).data() + old_at, key), value);
  return true;
}

void Tree::insert_sorted(std::span<const Node::Entry> entries) {
  while (!entries.empty()) {
    const Node leaf = descend(entries.front().key);
    std::string_view bound;  // Empty for none.
    if (path_.size() > 1) bound = shortcut_.to;
    if (path_.back().index < leaf.size()) bound = leaf.key(path_.back().index);
    size_t count = 0;
    size_t bytes = leaf.bytes().size();
    do {
      bytes += entries[count++].size();
    } while (count < entries.size() && bytes <= max_node_bytes &&
             (bound.empty() || is_less(entries[count].key, bound)));
    insert_here(entries.first(count));
    entries = entries.subspan(count);
  }
}

void Tree::insert_here(std::span<const Node::Entry> entries) {
  const Step at = path_.back();
  Draft& draft = cells_.edit(at.id);
  Node::insert(draft, Node::Kind::leaf, at.index, entries);
  if (const Node leaf(draft.view()); is_overfull(leaf))
    split_upwards(entries.size() > 1 && at.index + entries.size() == leaf.size());
}

void Tree::erase(std::string_view key) {
  if (get(key)) erase_found();
}

/// Nodes are never merged: one goes when it is empty.
void Tree::erase_found(uint32_t count) {
  const Step at = path_.back();
  Draft& draft = cells_.edit(at.id);
  Node::erase(draft, at.index, at.index + count);
  if (draft.size() == 0 && path_.size() > 1) remove_empty_nodes();
}

void Tree::erase_prefix(std::string_view prefix) {
  for (bool more = true; more;) {
    const auto leaf = first_from(prefix);
    if (!leaf) return;
    const uint32_t first = path_.back().index;
    uint32_t last = first;
    while (last < leaf->size() && leaf->key(last).starts_with(prefix)) ++last;
    more = last == leaf->size() && path_.size() > 1;
    if (last > first) erase_found(last - first);
  }
}

void Tree::clear() {
  const Node root(cells_.read(root_));
  if (root.is_branch()) return erase_prefix("");
  if (root.size() > 0) cells_.erase(root_);
}

bool Tree::seek(Cursor& cursor) {
  const auto leaf = first_from(cursor.key);
  if (leaf) point(cursor, *leaf, path_.back());
  return leaf.has_value();
}

bool Tree::next(Cursor& cursor) {
  if (cursor.edits == cells_.edits()) {
    const Node leaf(cells_.read(cursor.leaf));
    if (cursor.index + 1 < leaf.size()) {
      require_order(is_less(cursor.key, leaf.key(cursor.index + 1)), cells_);
      point(cursor, leaf, {cursor.leaf, cursor.index + 1});
      return true;
    }
    if (cursor.leaf == root_) return false;
  }
  cursor.key += '\0';
  return seek(cursor);
}

bool Tree::previous(Cursor& cursor) {
  std::optional<Node> leaf = descend(cursor.key);
  if (path_.back().index > 0) {
    --path_.back().index;
  } else {
    leaf = neighbour(Direction::back);
  }
  if (!leaf) return false;
  require_order(is_less(leaf->key(path_.back().index), cursor.key), cells_);
  point(cursor, *leaf, path_.back());
  return true;
}

/// To where the key is or would be.
Node Tree::descend(std::string_view key) {
  if (root_ == CellId{}) cells_.reader().report_damage("a reminder names no cell");
  if (shortcut_.root == root_ && shortcut_leads_to(key)) {
    path_ = shortcut_.path;
  } else {
    path_.clear();
    path_.push_back({root_});
  }
  Node node(cells_.read(path_.back().id));
  if (node.is_branch()) node = descend_branches(node, key);
  path_.back().index = path_.size() > 1 ? node.lower_bound_near_ends(key) : node.lower_bound(key);
  return node;
}

bool Tree::shortcut_leads_to(std::string_view key) const {
  return shortcut_.reshapes == cells_.reshapes() && !is_less(key, shortcut_.from) &&
         (shortcut_.to.empty() || is_less(key, shortcut_.to));
}

/// A branch's first key counts as less than any.
Node Tree::descend_branches(Node node, std::string_view key) {
  shortcut_.from.clear();
  shortcut_.to.clear();
  while (node.is_branch()) {
    const uint32_t bound = node.lower_bound(key, 1);
    const uint32_t index = path_.back().index = node.has(bound, key) ? bound : bound - 1;
    if (index > 0) shortcut_.from = node.key(index);
    if (index + 1 < node.size()) shortcut_.to = node.key(index + 1);
    node = enter(node);
  }
  shortcut_.root = root_;
  shortcut_.path = path_;
  shortcut_.reshapes = cells_.reshapes();
  return node;
}

Node Tree::enter(const Node& branch) {
  const CellId id = child_of(branch, path_.back().index);
  if (id == CellId{} || path_.size() == Path::static_capacity)
    cells_.reader().report_damage("a tree has a cycle");
  path_.push_back({id});
  const Node child(cells_.read(id));
  if (child.size() == 0) {
    cells_.reader().report_damage("cell " + std::to_string(id.low) + " is missing");
  }
  return child;
}

/// To the nearest entry of the leaf beside this one.
std::optional<Node> Tree::neighbour(Direction direction) {
  const bool forward = direction == Direction::forward;
  for (path_.pop_back(); !path_.empty(); path_.pop_back()) {
    Node node(cells_.read(path_.back().id));
    uint32_t& index = path_.back().index;
    if (index == (forward ? node.size() - 1 : 0)) continue;
    index = forward ? index + 1 : index - 1;
    while (node.is_branch()) {
      node = enter(node);
      path_.back().index = forward ? 0 : node.size() - 1;
    }
    return node;
  }
  return std::nullopt;
}

std::optional<Node> Tree::first_from(std::string_view key) {
  const Node leaf = descend(key);
  if (path_.back().index < leaf.size()) return leaf;
  const auto next = neighbour(Direction::forward);
  require_order(!next || !is_less(next->key(0), key), cells_);
  return next;
}

void Tree::point(Cursor& cursor, const Node& leaf, Step at) const {
  cursor.key = leaf.key(at.index);
  cursor.value = leaf.value(at.index);
  cursor.leaf = at.id;
  cursor.index = at.index;
  cursor.edits = cells_.edits();
}

/// A leaf that grows at its end stays full.
void Tree::split_upwards(bool grows_at_end) {
  ++cells_.reshapes();
  for (; is_overfull(Node(cells_.read(path_.back().id))); path_.pop_back(), grows_at_end = false) {
    if (path_.size() == 1) {
      // The root keeps its id, and becomes the parent.
      path_ = {{root_}, {new_cell()}};
      move(root_, path_.back().id);
      add_child(cells_.edit(root_), 0, "", path_.back().id);
    }
    const CellId left = path_.back().id;
    const CellId right = new_cell();
    const Step parent = path_[path_.size() - 2];
    const Node full(cells_.read(left));  // It is a draft by now, so the view lasts.
    const uint32_t middle = grows_at_end ? full.size() - 1 : full.size() / 2;
    add_child(cells_.edit(parent.id), parent.index + 1, separator(full, middle), right);
    cells_.edit(right).assign(full.bytes());
    Node::erase(cells_.edit(right), 0, middle);
    Node::erase(cells_.edit(left), middle, full.size());
  }
}

/// The path ends in an empty node.
void Tree::remove_empty_nodes() {
  ++cells_.reshapes();
  for (path_.pop_back(); !path_.empty(); path_.pop_back()) {
    Draft& draft = cells_.edit(path_.back().id);
    Node::erase(draft, path_.back().index, path_.back().index + 1);
    if (draft.size() > 0) break;
  }
  for (Node root(cells_.read(root_)); root.is_branch() && root.size() == 1;
       root = Node(cells_.read(root_))) {
    move(child_of(root, 0), root_);
  }
}

void Tree::move(CellId from, CellId to) {
  ++cells_.reshapes();
  const std::string_view bytes = cells_.edit(from).view();
  cells_.edit(to).assign(bytes);
  cells_.erase(from);
}

}  // namespace weir::keyed
