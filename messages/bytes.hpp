#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include <boost/endian/conversion.hpp>

#include "messages/text_buffer.hpp"

namespace weir {

/// Stored or received bytes are not what their format allows.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Appends big-endian integers, so that keys sort by value, and length-prefixed text.
template <Text Out>
class BasicByteWriter {
 public:
  explicit BasicByteWriter(Out& out) : out_(out) {}

  template <std::integral... T>
  BasicByteWriter& put(T... values) {
    std::array<char, (sizeof(T) + ...)> bytes;
    char* next = bytes.data();
    ((next = store(next, values)), ...);
    out_ += std::string_view(bytes.data(), bytes.size());
    return *this;
  }

  BasicByteWriter& put_all(std::span<const int64_t> values) {
    out_.resize(out_.size() + values.size_bytes());
    char* next = out_.data() + out_.size() - values.size_bytes();
    for (const int64_t value : values) next = store(next, value);
    return *this;
  }

  /// A view with a null data pointer is read back as one.
  BasicByteWriter& put_text(std::string_view text) {
    if (text.data() == nullptr) return put(int32_t{-1});
    put(static_cast<int32_t>(text.size()));
    out_ += text;
    return *this;
  }

 private:
  template <class T>
  static char* store(char* at, T value) {
    boost::endian::native_to_big_inplace(value);
    std::memcpy(at, &value, sizeof value);
    return at + sizeof value;
  }

  Out& out_;
};

using ByteWriter = BasicByteWriter<std::string>;

/// Reads what ByteWriter wrote. Throws FormatError rather than pass the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <std::integral T>
  T get() {
    const auto* bytes = reinterpret_cast<const unsigned char*>(take(sizeof(T)).data());
    return boost::endian::endian_load<T, sizeof(T), boost::endian::order::big>(bytes);
  }

  std::string_view get_text() {
    const auto size = get<int32_t>();
    return size < 0 ? std::string_view{} : take(static_cast<size_t>(size));
  }

  std::string_view take(size_t size) {
    if (size > rest_.size()) end_early();
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  size_t left() const { return rest_.size(); }
  bool done() const { return rest_.empty(); }

 private:
  [[noreturn, gnu::noinline]] static void end_early() { throw FormatError("a record ends early"); }

  std::string_view rest_;
};

}  // namespace weir
