#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "messages/text.hpp"

namespace weir {

/// Member names and array indexes, from the event's root. Empty for the whole event.
using FieldPath = std::vector<std::variant<std::string, size_t>>;

using Slot = uint32_t;

/// The fields that a job reads, each with its slot, as a tree that a parser walks.
class FieldTable {
 public:
  struct Node {
    std::string name;
    std::optional<size_t> index;  ///< Set in place of `name` for an array element.
    std::optional<Slot> slot;
    std::vector<Node> children;
    std::vector<uint32_t> by_name;  ///< The places of the named children, shortest name first.

    const Node* member(std::string_view wanted) const {
      constexpr size_t most_scanned = 24;
      if (children.size() > most_scanned) return search(wanted);
      for (const Node& child : children) {
        if (same_text(child.name, wanted) && !child.index) return &child;
      }
      return nullptr;
    }
    const Node* search(std::string_view wanted) const;
    const Node* element(size_t wanted) const;
  };

  /// The slot of `path`, which is added if it is new.
  Slot slot(const FieldPath& path);

  /// Where the record's key goes, if any source decodes its keys.
  std::optional<Slot> key_slot() const { return key_slot_; }
  void add_key_slot() {
    if (!key_slot_) key_slot_ = size_++;
  }

  size_t size() const { return size_; }
  const Node& root() const { return root_; }

 private:
  Node root_;
  Slot size_ = 0;
  std::optional<Slot> key_slot_;
};

}  // namespace weir
