#include "messages/json_writer.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <rapidjson/writer.h>
#include <simdjson.h>

#include "messages/json_reader.hpp"

namespace weir {
namespace {

struct StringOutput {
  using Ch = char;
  void Put(char c) { out.push_back(c); }
  void Flush() {}
  std::string& out;
};

bool append_minified(std::string& out, std::string_view json) {
  const size_t start = out.size();
  out.resize(start + json.size() + simdjson::SIMDJSON_PADDING);
  size_t size = 0;
  const auto error = simdjson::minify(json.data(), json.size(), out.data() + start, size);
  out.resize(start + size);
  return error == simdjson::SUCCESS;
}

}  // namespace

bool needs_escape(std::string_view text) {
  return std::ranges::any_of(text,
                             [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; });
}

void append_json_string(std::string& out, std::string_view text) {
  if (!needs_escape(text)) {
    (out += '"').append(text) += '"';
    return;
  }
  StringOutput output{out};
  rapidjson::Writer<StringOutput>(output).String(text.data(),
                                                 static_cast<rapidjson::SizeType>(text.size()));
}

bool append_json(std::string& out, Value value) {
  switch (value.kind()) {
    case Kind::missing:
    case Kind::null:
      out += "null";
      return true;
    case Kind::boolean:
      out += value.as_boolean() ? "true" : "false";
      return true;
    case Kind::integer: {
      const fmt::format_int digits(value.as_integer());
      out.append(digits.data(), digits.size());
      return true;
    }
    case Kind::real: {
      const std::string digits = fmt::to_string(value.as_real());
      out += digits;
      // So that whoever reads 2.0 back still sees a real.
      if (digits.find_first_of(".e") == std::string::npos) out += ".0";
      return std::isfinite(value.as_real());
    }
    case Kind::number:
      out += value.text();
      return true;
    case Kind::string:
      if (value.is_plain()) {
        out += '"';
        out += value.text();
        out += '"';
        return true;
      }
      append_json_string(out, value.text());
      return is_utf8(value.text());
    case Kind::array:
    case Kind::object:
      return append_minified(out, value.text());
    case Kind::error:
      break;
  }
  return false;
}

std::string excerpt(std::string_view bytes) {
  constexpr size_t longest = 80;
  return fmt::format("{:?}{}", bytes.substr(0, longest), bytes.size() > longest ? "..." : "");
}

}  // namespace weir
