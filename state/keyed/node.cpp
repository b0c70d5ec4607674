#include "state/keyed/node.hpp"

#include <algorithm>
#include <bit>

namespace weir::keyed {

static_assert(std::endian::native == std::endian::little, "nodes are stored as they lie in memory");

void Node::insert(Draft& bytes, Kind kind, uint32_t index, std::span<const Entry> entries) {
  const Node old(bytes.view());
  const uint32_t size = old.size() + static_cast<uint32_t>(entries.size());
  const uint32_t start = old.field_start(2 * index);
  const size_t words_at = fields_offset(index);
  const size_t entries_at = fields_offset(old.size()) + start;
  const size_t old_end = std::max(bytes.size(), fields_offset(0));
  const size_t new_words = fields_offset(entries.size()) - fields_offset(0);
  size_t growth = 0;
  for (const Entry& entry : entries) growth += entry.size();

  bytes.resize(old_end + growth);
  char* data = bytes.data();
  if (old.size() == 0) *data = static_cast<char>(kind);
  std::copy_backward(data + entries_at, data + old_end, data + old_end + growth);
  std::copy_backward(data + words_at, data + entries_at, data + entries_at + new_words);
  set_word(data, 0, size);
  char* const fields = data + fields_offset(size);
  char* end = fields + start;
  size_t word = 2 * index + 1;
  for (const auto& [key, value] : entries) {
    end = copy_text(end, key);
    set_word(data, word++, static_cast<uint32_t>(end - fields));
    end = copy_text(end, value);
    set_word(data, word++, static_cast<uint32_t>(end - fields));
  }
  add_to_words(data, word, 2 * size + 1, static_cast<uint32_t>(growth - new_words));
}

void Node::erase(Draft& bytes, uint32_t first, uint32_t last) {
  const Node old(bytes.view());
  const uint32_t size = old.size() - (last - first);
  if (size == 0) return bytes.resize(0);
  const uint32_t start = old.field_start(2 * first);
  const uint32_t end = old.field_start(2 * last);
  const size_t fields = fields_offset(old.size());

  char* data = bytes.data();
  char* next =
      std::copy(data + fields_offset(last), data + fields + start, data + fields_offset(first));
  next = std::copy(data + fields + end, data + bytes.size(), next);
  set_word(data, 0, size);
  add_to_words(data, 2 * first + 1, 2 * size + 1, start - end);
  bytes.resize(next - data);
}

bool Node::is_sound(std::string_view bytes) {
  if (bytes.size() < fields_offset(1)) return bytes.empty();
  const Node node(bytes);
  const size_t fields = 2 * size_t{node.size()};
  if (fields == 0 || fields_offset(node.size()) > bytes.size()) return false;
  bool rises = true;
  for (size_t index = 1; index < fields; ++index) rises &= node.word(index) <= node.word(index + 1);
  return rises && fields_offset(node.size()) + node.word(fields) == bytes.size();
}

void Node::set_word(char* bytes, size_t index, uint32_t value) {
  std::memcpy(bytes + word_offset(index), &value, sizeof value);
}

void Node::add_to_words(char* bytes, size_t first, size_t last, uint32_t change) {
  for (size_t index = first; index < last; ++index) {
    uint32_t value = 0;
    std::memcpy(&value, bytes + word_offset(index), sizeof value);
    set_word(bytes, index, value + change);
  }
}

}  // namespace weir::keyed
