#include "messages/field_table.hpp"

#include <algorithm>

namespace weir {

const FieldTable::Node* FieldTable::Node::element(size_t wanted) const {
  const auto found = std::ranges::find(children, std::optional(wanted), &Node::index);
  return found == children.end() ? nullptr : &*found;
}

Slot FieldTable::slot(const FieldPath& path) {
  Node* node = &root_;
  for (const auto& segment : path) {
    const auto* name = std::get_if<std::string>(&segment);
    const Node* known = name ? node->member(*name) : node->element(std::get<size_t>(segment));
    if (known != nullptr) {
      node = &node->children[static_cast<size_t>(known - node->children.data())];
    } else {
      node = &node->children.emplace_back(name ? Node{.name = *name}
                                               : Node{.index = std::get<size_t>(segment)});
    }
  }
  if (!node->slot) node->slot = size_++;
  return *node->slot;
}

}  // namespace weir
