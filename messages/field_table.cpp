#include "messages/field_table.hpp"

#include <algorithm>
#include <span>

namespace weir {
namespace {

auto place_by_name(const FieldTable::Node& node, std::string_view name) {
  return std::ranges::partition_point(node.by_name, [&](uint32_t place) {
    const std::string_view own = node.children[place].name;
    return own.size() != name.size() ? own.size() < name.size() : own < name;
  });
}

/// For the child that comes next.
void add_name(FieldTable::Node& node, std::string_view name) {
  node.by_name.insert(place_by_name(node, name), static_cast<uint32_t>(node.children.size()));
  const size_t length = std::min(name.size(), FieldTable::Node::longest_name);
  for (uint32_t& start : std::span(node.by_length).subspan(length + 1)) ++start;
}

}  // namespace

const FieldTable::Node* FieldTable::Node::search(std::string_view wanted) const {
  const auto place = place_by_name(*this, wanted);
  if (place == by_name.end() || !same_text(children[*place].name, wanted)) return nullptr;
  return &children[*place];
}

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
      if (name) add_name(*node, *name);
      node = &node->children.emplace_back(name ? Node{.name = *name}
                                               : Node{.index = std::get<size_t>(segment)});
    }
  }
  if (!node->slot) node->slot = size_++;
  return *node->slot;
}

}  // namespace weir
