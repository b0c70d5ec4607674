#include "messages/json_writer.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <rapidjson/writer.h>
#include <simdjson.h>

#include "messages/json_reader.hpp"
#include "messages/plain_text.hpp"

namespace weir {
namespace {

template <Text Out>
struct StringOutput {
  using Ch = char;
  void Put(char c) { out += c; }
  void Flush() {}
  Out& out;
};

[[gnu::always_inline]] inline void append_quoted(Text auto& out, std::string_view plain) {
  const size_t start = out.size();
  out.resize(start + plain.size() + 2);
  char* quote = out.data() + start;
  *quote = '"';
  *copy_text(quote + 1, plain) = '"';
}

[[gnu::noinline]] void append_real(Text auto& out, double real) {
  const std::string digits = fmt::to_string(real);
  out += digits;
  // So that whoever reads 2.0 back still sees a real.
  if (digits.find_first_of(".e") == std::string::npos) out += ".0";
}

[[gnu::noinline]] bool append_minified(Text auto& out, std::string_view json) {
  const size_t start = out.size();
  out.resize(start + json.size() + simdjson::SIMDJSON_PADDING);
  size_t size = 0;
  const auto error = simdjson::minify(json.data(), json.size(), out.data() + start, size);
  out.resize(start + size);
  return error == simdjson::SUCCESS;
}

[[gnu::noinline]] void append_integer(Text auto& out, int64_t integer) {
  constexpr size_t longest = 20;
  const size_t start = out.size();
  out.resize(start + longest);
  out.resize(
      static_cast<size_t>(rapidjson::internal::i64toa(integer, out.data() + start) - out.data()));
}

template <Text Out>
[[gnu::noinline]] void append_escaped(Out& out, std::string_view text) {
  StringOutput<Out> output{out};
  rapidjson::Writer<StringOutput<Out>>(output).String(
      text.data(), static_cast<rapidjson::SizeType>(text.size()));
}

[[gnu::noinline]] bool append_any_bytes(Text auto& out, std::string_view text) {
  append_json_string(out, text);
  return is_plain_ascii(text) || is_utf8(text);
}

}  // namespace

bool needs_escape(std::string_view text) {
  return !is_plain_ascii(text) && std::ranges::any_of(text, [](unsigned char c) {
    return c < ' ' || c == '"' || c == '\\';
  });
}

template <Text Out>
void append_json_string(Out& out, std::string_view text) {
  needs_escape(text) ? append_escaped(out, text) : append_quoted(out, text);
}

template <Text Out>
bool append_json(Out& out, Value value) {
  switch (value.kind()) {
    case Kind::missing:
    case Kind::null:
      out += "null";
      return true;
    case Kind::boolean:
      out += value.as_boolean() ? "true" : "false";
      return true;
    case Kind::integer:
      append_integer(out, value.as_integer());
      return true;
    case Kind::real:
      append_real(out, value.as_real());
      return std::isfinite(value.as_real());
    case Kind::number:
      out += value.text();
      return true;
    case Kind::string:
      if (!value.is_plain()) return append_any_bytes(out, value.text());
      append_quoted(out, value.text());
      return true;
    case Kind::array:
    case Kind::object:
      return append_minified(out, value.text());
    case Kind::error:
      break;
  }
  return false;
}

template void append_json_string(std::string&, std::string_view);
template void append_json_string(TextBuffer&, std::string_view);
template bool append_json(std::string&, Value);
template bool append_json(TextBuffer&, Value);

std::string excerpt(std::string_view bytes) {
  constexpr size_t longest = 80;
  return fmt::format("{:?}{}", bytes.substr(0, longest), bytes.size() > longest ? "..." : "");
}

}  // namespace weir
