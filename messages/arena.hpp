#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "messages/text.hpp"

namespace weir {

/// Owns the bytes and events of one batch. Nothing moves or is freed until the arena goes.
class Arena {
 public:
  /// The result's data pointer is null only if that of `text` is.
  std::string_view copy(std::string_view text) {
    if (text.empty()) return text.data() == nullptr ? text : "";
    char* bytes = allocate(text.size());
    copy_text(bytes, text);
    return {bytes, text.size()};
  }

  template <class T>
  T* make(const T& value) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
    return new (allocate(sizeof(T))) T(value);
  }

  /// Filling it in is quicker than having a new object copied, which stalls the CPU.
  template <class T>
  T* make() {
    return make_array<T>(1);
  }

  template <class T>
  T* make_array(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
    auto* items = reinterpret_cast<T*>(allocate(count * sizeof(T)));
    std::uninitialized_value_construct_n(items, count);
    return items;
  }

  [[gnu::always_inline]] char* allocate(size_t size) {
    size = (size + alignment - 1) & ~(alignment - 1);
    if (size > free_) return allocate_block(size);
    free_ -= size;
    return std::exchange(next_, next_ + size);
  }

  size_t bytes() const { return bytes_; }

 private:
  static constexpr size_t alignment = 8;
  static constexpr size_t first_block = 4 << 10;
  static constexpr size_t largest_block = 64 << 10;

  [[gnu::noinline]] char* allocate_block(size_t size) {
    const size_t usual = std::clamp(bytes_, first_block, largest_block);
    const size_t block = size > usual / 4 ? size : usual;
    char* start = blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(block)).get();
    bytes_ += block;
    if (block > size) {
      next_ = start + size;
      free_ = block - size;
    }
    return start;
  }

  std::vector<std::unique_ptr<char[]>> blocks_;
  char* next_ = nullptr;
  size_t free_ = 0;
  size_t bytes_ = 0;
};

}  // namespace weir
