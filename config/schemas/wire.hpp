#pragma once

#include <bit>
#include <string>
#include <string_view>

#include <google/protobuf/io/coded_stream.h>

#include "messages/bytes.hpp"
#include "messages/text.hpp"
#include "messages/varint.hpp"

// Avro and Protobuf spell their varints and floats alike.

namespace weir::schemas {

static_assert(std::endian::native == std::endian::little);

/// Throws FormatError rather than pass the end.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes)
      : bytes_(bytes),
        stream_(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size())) {}

  uint64_t varint() {
    uint64_t bits = 0;
    if (!stream_.ReadVarint64(&bits)) throw FormatError("a number ends early or is too long");
    return bits;
  }
  int64_t zigzag() { return from_zigzag(varint()); }

  template <class T>
  T fixed() {
    return load<T>(take(sizeof(T)).data());
  }

  std::string_view take(uint64_t size) {
    const std::string_view left = rest();
    if (size > left.size()) throw FormatError("the record ends early");
    stream_.Skip(static_cast<int>(size));
    return {left.data(), size};
  }

  std::string_view rest() const {
    const auto read = static_cast<size_t>(stream_.CurrentPosition());
    return {bytes_.data() + read, bytes_.size() - read};
  }
  bool done() const { return rest().empty(); }
  google::protobuf::io::CodedInputStream& stream() { return stream_; }

 private:
  std::string_view bytes_;
  google::protobuf::io::CodedInputStream stream_;
};

template <class T>
void put_fixed(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// A few bytes can stand for any amount of JSON: a count of a billion nulls, say. So each record
/// pays for the JSON that it stands for, once for every level that it is copied through.
class Allowance {
 public:
  /// A level may take two in JSON, whose own limit must not be reached.
  static constexpr size_t max_depth = 60;
  static constexpr size_t value_weight = 8;

  void spend(size_t weight, size_t depth) {
    if (depth >= max_depth) throw FormatError("the value is nested more than 60 levels deep");
    spent_ += weight * (depth + 1);
    if (spent_ > limit) throw FormatError("the value would take too much room as JSON");
  }

 private:
  static constexpr size_t limit = size_t{64} << 20U;

  size_t spent_ = 0;
};

}  // namespace weir::schemas
