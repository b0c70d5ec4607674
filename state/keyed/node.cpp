#include "state/keyed/node.hpp"

#include <algorithm>
#include <bit>

namespace weir::keyed {

static_assert(std::endian::native == std::endian::little, "nodes are stored as they lie in memory");

void Node::insert(Draft& bytes, Kind kind, uint32_t index, std::string_view key,
                  std::string_view value) {
  if (bytes.size() == 0) {
    bytes.resize(fields_offset(0));
    *bytes.data() = static_cast<char>(kind);
    set_word(bytes.data(), 0, 0);
  }
  const Node old(bytes.view());
  const uint32_t size = old.size();
  const uint32_t start = old.field_start(2 * index);
  const auto added = static_cast<uint32_t>(key.size() + value.size());
  const size_t words_at = fields_offset(index);
  const size_t entry_at = fields_offset(size) + start;
  const size_t old_end = bytes.size();
  constexpr size_t two_words = 2 * sizeof(uint32_t);

  bytes.resize(old_end + two_words + added);
  char* data = bytes.data();
  std::memmove(data + entry_at + two_words + added, data + entry_at, old_end - entry_at);
  std::memmove(data + words_at + two_words, data + words_at, entry_at - words_at);
  key.copy(data + entry_at + two_words, key.size());
  value.copy(data + entry_at + two_words + key.size(), value.size());
  set_word(data, 0, size + 1);
  set_word(data, 2 * index + 1, start + key.size());
  set_word(data, 2 * index + 2, start + added);
  add_to_words(data, 2 * index + 3, 2 * size + 3, added);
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
