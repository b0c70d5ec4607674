#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include <boost/endian/conversion.hpp>

#include "messages/text.hpp"
#include "state/keyed/draft.hpp"

namespace weir::keyed {

/// Keys are short, so a call of memcmp would cost more than comparing them.
[[gnu::always_inline]] inline bool is_less(std::string_view a, std::string_view b) {
  const size_t common = std::min(a.size(), b.size());
  // The last word may overlap the one before it.
  const auto differ = [&]<class Word>(Word& word_a, Word& word_b) {
    for (size_t at = 0;; at += sizeof(Word)) {
      const size_t from = std::min(at, common - sizeof(Word));
      word_a = boost::endian::big_to_native(load<Word>(a.data() + from));
      word_b = boost::endian::big_to_native(load<Word>(b.data() + from));
      if (word_a != word_b) return true;
      if (at + sizeof(Word) >= common) return false;
    }
  };
  if (uint64_t word_a = 0, word_b = 0; common >= sizeof word_a) {
    if (differ(word_a, word_b)) return word_a < word_b;
  } else if (uint32_t half_a = 0, half_b = 0; common >= sizeof half_a) {
    if (differ(half_a, half_b)) return half_a < half_b;
  } else if (uint8_t byte_a = 0, byte_b = 0; common > 0 && differ(byte_a, byte_b)) {
    return byte_a < byte_b;
  }
  return a.size() < b.size();
}

/// A view of a tree's node: keys in order, each with a value. No bytes make an empty leaf.
class Node {
 public:
  enum class Kind : uint8_t { leaf, branch };

  struct Entry {
    /// What it takes in a node.
    size_t size() const { return key.size() + value.size() + 2 * sizeof(uint32_t); }

    std::string_view key;
    std::string_view value;
  };

  /// Puts entries before the one at `index`. `kind` matters only for the first.
  static void insert(Draft& bytes, Kind kind, uint32_t index, std::span<const Entry> entries);
  /// Removes the entries in [first, last).
  static void erase(Draft& bytes, uint32_t first, uint32_t last);

  /// Whether every key and value lies within `bytes`, which all else here takes for granted.
  static bool is_sound(std::string_view bytes);

  explicit Node(std::string_view bytes) : bytes_(bytes), size_(bytes.empty() ? 0 : word(0)) {}

  std::string_view bytes() const { return bytes_; }
  uint32_t size() const { return size_; }
  bool is_branch() const { return size_ > 0 && static_cast<Kind>(bytes_[0]) == Kind::branch; }
  std::string_view key(uint32_t index) const { return field(2 * index); }
  std::string_view value(uint32_t index) const { return field(2 * index + 1); }
  bool has(uint32_t index, std::string_view wanted) const {
    return index < size_ && same_text(key(index), wanted);
  }

  /// The first index from `first` on whose key is not less than `wanted`.
  uint32_t lower_bound(std::string_view wanted, uint32_t first = 0) const {
    for (uint32_t last = size_; first < last;) {
      const uint32_t middle = (first + last) / 2;
      if (is_less(key(middle), wanted)) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    return first;
  }

  /// The same, but quicker for a queue, which grows at one end and shrinks at the other.
  uint32_t lower_bound_near_ends(std::string_view wanted) const {
    if (size_ == 0 || is_less(key(size_ - 1), wanted)) return size_;
    return is_less(key(0), wanted) ? lower_bound(wanted, 1) : 0;
  }

 private:
  // The kind comes first, then words: the number of entries, and where each key and value ends.
  static size_t word_offset(size_t index) { return sizeof(Kind) + index * sizeof(uint32_t); }
  static size_t fields_offset(size_t entries) { return word_offset(1 + 2 * entries); }
  static void set_word(char* bytes, size_t index, uint32_t value);
  static void add_to_words(char* bytes, size_t first, size_t last, uint32_t change);

  uint32_t word(size_t index) const {
    uint32_t value = 0;
    std::memcpy(&value, bytes_.data() + word_offset(index), sizeof value);
    return value;
  }
  uint32_t field_start(uint32_t number) const { return number == 0 ? 0 : word(number); }
  std::string_view field(uint32_t number) const {
    const uint32_t start = field_start(number);
    return {bytes_.data() + fields_offset(size_) + start, word(number + 1) - start};
  }

  std::string_view bytes_;
  uint32_t size_;
};

}  // namespace weir::keyed
