#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "messages/text.hpp"

namespace weir {

/// Text that is built from many short pieces, for each event. It appends in a third of the time
/// that std::string takes.
class TextBuffer {
 public:
  TextBuffer& operator+=(char byte) {
    *extend(1) = byte;
    return *this;
  }
  [[gnu::always_inline]] TextBuffer& operator+=(std::string_view text) {
    copy_text(extend(text.size()), text);
    return *this;
  }

  std::string_view view() const { return {room_.data(), size_}; }
  char* data() { return room_.data(); }
  size_t size() const { return size_; }
  void clear() { size_ = 0; }
  /// Added bytes are unspecified.
  [[gnu::always_inline]] void resize(size_t size) {
    if (size > room_.size()) grow(size);
    size_ = size;
  }

 private:
  [[gnu::always_inline]] char* extend(size_t more) {
    const size_t end = size_;
    resize(end + more);
    return room_.data() + end;
  }
  [[gnu::noinline]] void grow(size_t size) { room_.resize(2 * size + 100); }

  std::string room_;
  size_t size_ = 0;
};

template <class T>
concept Text = std::same_as<T, std::string> || std::same_as<T, TextBuffer>;

}  // namespace weir
