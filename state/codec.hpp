#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "messages/bytes.hpp"

namespace weir {

/// How a type is stored. Specialise it for your own, most easily from the codecs of its members:
///
///     template <>
///     struct weir::Codec<Visit> {
///       static void encode(std::string& out, const Visit& visit) {
///         encode_all(out, visit.page, visit.time);
///       }
///       static Visit decode(ByteReader& in) {
///         return {Codec<std::string>::decode(in), Codec<Millis>::decode(in)};
///       }
///     };
///
/// `decode` takes exactly what `encode` appended. A map's keys sort by these bytes. A codec may add
/// `encode_last` and `decode_last`, a cheaper form for when nothing follows.
template <class T>
struct Codec;

template <class... T>
void encode_all(Text auto& out, const T&... values) {
  (Codec<T>::encode(out, values), ...);
}

template <class T>
void encode_last(std::string& out, const T& value) {
  if constexpr (requires { Codec<T>::encode_last(out, value); }) {
    Codec<T>::encode_last(out, value);
  } else {
    Codec<T>::encode(out, value);
  }
}

template <class T>
T decode_last(ByteReader& in) {
  if constexpr (requires { Codec<T>::decode_last(in); }) {
    return Codec<T>::decode_last(in);
  } else {
    return Codec<T>::decode(in);
  }
}

template <std::integral T>
struct Codec<T> {
  using Bits = std::make_unsigned_t<T>;
  static constexpr Bits sign = std::is_signed_v<T> ? Bits{1} << (8 * sizeof(T) - 1) : 0;

  static void encode(Text auto& out, T value) {
    BasicByteWriter(out).put(static_cast<Bits>(static_cast<Bits>(value) ^ sign));
  }
  static T decode(ByteReader& in) { return static_cast<T>(in.get<Bits>() ^ sign); }
};

template <>
struct Codec<bool> {
  static void encode(std::string& out, bool value) { out += value ? '\1' : '\0'; }
  static bool decode(ByteReader& in) { return in.get<uint8_t>() != 0; }
};

/// Sorts by value, with -0 before 0.
template <>
struct Codec<double> {
  static constexpr uint64_t sign = uint64_t{1} << 63;

  static void encode(std::string& out, double value) {
    const auto bits = std::bit_cast<uint64_t>(value);
    ByteWriter(out).put((bits & sign) != 0 ? ~bits : bits ^ sign);
  }
  static double decode(ByteReader& in) {
    const auto bits = in.get<uint64_t>();
    return std::bit_cast<double>((bits & sign) != 0 ? bits ^ sign : ~bits);
  }
};

/// A length in front would spoil the order, so 0 0 ends a string and 0 1 is a zero within it.
template <>
struct Codec<std::string> {
  static void encode(std::string& out, std::string_view value) {
    for (size_t zero = value.find('\0'); zero != value.npos; zero = value.find('\0')) {
      out.append(value.substr(0, zero + 1)) += '\1';
      value.remove_prefix(zero + 1);
    }
    out.append(value).append(2, '\0');
  }
  static std::string decode(ByteReader& in) {
    std::string value;
    while (true) {
      value += in.take(ByteReader(in).take(in.left()).find('\0'));
      if (in.get<uint16_t>() == 0) return value;
      value += '\0';
    }
  }

  static void encode_last(std::string& out, std::string_view value) { out += value; }
  static std::string decode_last(ByteReader& in) { return std::string(in.take(in.left())); }
};

template <class First, class Second>
struct Codec<std::pair<First, Second>> {
  using Pair = std::pair<First, Second>;

  static void encode(std::string& out, const Pair& pair) {
    encode_all(out, pair.first, pair.second);
  }
  static Pair decode(ByteReader& in) {
    return {Codec<First>::decode(in), Codec<Second>::decode(in)};
  }

  static void encode_last(std::string& out, const Pair& pair) {
    Codec<First>::encode(out, pair.first);
    weir::encode_last(out, pair.second);
  }
  static Pair decode_last(ByteReader& in) {
    return {Codec<First>::decode(in), weir::decode_last<Second>(in)};
  }
};

/// Replaces the content of `buffer`.
template <class T>
std::string_view to_bytes(std::string& buffer, const T& value) {
  buffer.clear();
  encode_last(buffer, value);
  return buffer;
}

/// Throws FormatError if the bytes are too few or too many.
template <class T>
T from_bytes(std::string_view bytes) {
  ByteReader in(bytes);
  T value = decode_last<T>(in);
  if (!in.done()) throw FormatError("a state holds another type than it is read as");
  return value;
}

}  // namespace weir
