#pragma once

#include <algorithm>
#include <array>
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
    static constexpr size_t longest_name = 22;

    std::string name;
    std::optional<size_t> index;  ///< Set in place of `name` for an array element.
    std::optional<Slot> slot;
    std::vector<Node> children;
    std::vector<uint32_t> by_name;  ///< The places of the named children, shortest name first.
    /// Where the names of each length begin in `by_name`. The longest count as one length.
    std::array<uint32_t, longest_name + 2> by_length{};

    [[gnu::always_inline]] const Node* member(std::string_view wanted) const {
      constexpr size_t most_scanned = 8;
      const size_t length = std::min(wanted.size(), longest_name);
      const uint32_t end = by_length[length + 1];
      if (end - by_length[length] > most_scanned) return search(wanted);
      for (uint32_t at = by_length[length]; at < end; ++at) {
        const Node& child = children[by_name[at]];
        if (same_text(child.name, wanted)) return &child;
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
