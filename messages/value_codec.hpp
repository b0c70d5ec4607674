#pragma once

#include <bit>

#include "messages/bytes.hpp"
#include "messages/position.hpp"
#include "messages/value.hpp"

namespace weir {

inline ByteWriter& put_input(ByteWriter& out, const Input& input) {
  return out.put_text(input.topic).put(input.partition).put_text(input.file).put_text(input.step);
}

inline Input get_input(ByteReader& in) {
  const auto text = [&] { return std::string(in.get_text()); };
  return {text(), in.get<int32_t>(), text(), text()};
}

template <Text Out>
void put_value(BasicByteWriter<Out>& out, Value value) {
  out.put(static_cast<uint8_t>(value.kind()));
  if (value.has_text()) {
    out.put_text(value.text());
  } else if (!value.is_null()) {
    out.put(value.is(Kind::real) ? std::bit_cast<int64_t>(value.as_real()) : value.as_integer());
  }
}

/// Text is borrowed from the reader's bytes.
inline Value get_value(ByteReader& in) {
  switch (static_cast<Kind>(in.get<uint8_t>())) {
    case Kind::missing:
      return {};
    case Kind::null:
      return Value::null();
    case Kind::boolean:
      return Value::boolean(in.get<int64_t>() != 0);
    case Kind::integer:
      return Value::integer(in.get<int64_t>());
    case Kind::real:
      return Value::real(std::bit_cast<double>(in.get<int64_t>()));
    case Kind::number:
      return Value::number(in.get_text());
    case Kind::string:
      return Value::string(in.get_text());
    case Kind::array:
      return Value::array(in.get_text());
    case Kind::object:
      return Value::object(in.get_text());
    default:
      throw FormatError("a value is of an unknown kind");
  }
}

}  // namespace weir
