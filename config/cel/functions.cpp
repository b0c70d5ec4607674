#include "config/cel/functions.hpp"

#include <array>
#include <cstring>

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <boost/algorithm/hex.hpp>

#include "config/cel/operators.hpp"
#include "config/cel/time_functions.hpp"
#include "config/text.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"

namespace weir::config {
namespace {

using Arguments = std::span<const Value>;

constexpr size_t npos = std::string_view::npos;

bool starts_code_point(char byte) {
  return (byte & 0xC0) != 0x80;
}

int64_t code_points(std::string_view text) {
  return std::ranges::count_if(text, starts_code_point);
}

/// Where a code point starts, or npos. The one after the last starts at the end.
size_t byte_offset(std::string_view text, int64_t index) {
  if (index < 0) return npos;
  for (size_t i = 0; i < text.size(); ++i) {
    if (starts_code_point(text[i]) && index-- == 0) return i;
  }
  return index == 0 ? text.size() : npos;
}

/// string_view::find can take the product of the two lengths, and an event may choose both.
size_t find(std::string_view text, std::string_view part, size_t start = 0) {
  constexpr size_t short_part = 64;
  if (part.size() <= short_part) return text.find(part, start);
  const void* found = memmem(text.data() + start, text.size() - start, part.data(), part.size());
  return found == nullptr ? npos : static_cast<const char*>(found) - text.data();
}

Value out_of_range(std::string_view function, std::string_view text, Arena& arena) {
  return Value::error(arena.copy(fmt::format("{}: an index is out of range for a string of size {}",
                                             function, code_points(text))));
}

Value size(Arguments arguments, Arena& arena) {
  const Value value = arguments[0];
  if (value.is(Kind::string)) return Value::integer(code_points(value.text()));
  if (!value.is(Kind::array) && !value.is(Kind::object))
    return wrong_types("size", arguments, arena);
  return Value::integer(std::ssize(json_members(value, arena)));
}

template <bool greatest>
Value extreme(Arguments arguments, Arena& arena) {
  std::vector<Value> items;
  if (arguments.size() == 1 && arguments[0].is(Kind::array)) {
    for (const JsonMember& member : json_members(arguments[0], arena))
      items.push_back(member.value);
    if (items.empty() || std::ranges::any_of(items, &Value::is_null)) return Value::null();
    arguments = items;
  }
  Value best = arguments[0];
  for (const Value value : arguments.subspan(1)) {
    const auto ordering = order(best, value);
    if (!ordering) return wrong_types(greatest ? "max" : "min", std::array{best, value}, arena);
    if (greatest ? std::is_lt(*ordering) : std::is_gt(*ordering)) best = value;
  }
  return best;
}

/// Cuts digits off, since a double would round a long number.
std::optional<int64_t> truncate(Decimal decimal) {
  if (decimal.exponent <= 0) return 0;
  decimal.digits.resize(std::min(decimal.digits.size(), static_cast<size_t>(decimal.exponent)));
  return exact_integer(
      fmt::format("{}0.{}e{}", decimal.negative ? "-" : "", decimal.digits, decimal.exponent));
}

Value to_int(Arguments arguments, Arena& arena) {
  const Value value = arguments[0];
  if (!value.is_numeric() && !value.is(Kind::string)) return wrong_types("int", arguments, arena);
  auto whole = value.is_numeric() ? exact_integer(value) : exact_integer(value.text());
  if (!whole && value.is_numeric()) whole = truncate(Decimal::of(value));
  return whole ? Value::integer(*whole) : unconvertible(value, "a 64-bit integer", arena);
}

Value to_double(Arguments arguments, Arena& arena) {
  const Value value = arguments[0];
  if (value.is_numeric()) return finite(to_real(value));
  if (!value.is(Kind::string)) return wrong_types("double", arguments, arena);
  if (!Decimal::parse(value.text())) return unconvertible(value, "a number", arena);
  return finite(to_real(Value::number(value.text().substr(value.text().starts_with('+') ? 1 : 0))));
}

Value to_json(Arguments arguments, Arena& arena) {
  std::string json;
  if (!append_json(json, arguments[0])) return Value::error("the string is not UTF-8 text");
  return json.size() > max_computed_bytes ? too_large() : Value::string(arena.copy(json));
}

Value to_string(Arguments arguments, Arena& arena) {
  return arguments[0].is(Kind::string) ? arguments[0] : to_json(arguments, arena);
}

Value from_json(Arguments arguments, Arena& arena) {
  Value root;
  const auto refusal = parse_json(arguments[0].text(), root, arena);
  return refusal ? Value::error(refusal->message) : root;
}

Value sha256(Arguments arguments, Arena& arena) {
  // Looking the algorithm up takes longer than hashing a short text.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  const auto text = arguments[0].text();
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (EVP_Digest(text.data(), text.size(), digest.data(), nullptr, algorithm, nullptr) != 1)
    return Value::error("OpenSSL offers no SHA-256");
  char* hex = arena.allocate(2 * digest.size());
  return Value::plain_string({hex, boost::algorithm::hex_lower(digest, hex)});
}

Value starts_with(Arguments arguments, Arena&) {
  return Value::boolean(arguments[0].text().starts_with(arguments[1].text()));
}

Value ends_with(Arguments arguments, Arena&) {
  return Value::boolean(arguments[0].text().ends_with(arguments[1].text()));
}

Value contains(Arguments arguments, Arena&) {
  return Value::boolean(find(arguments[0].text(), arguments[1].text()) != npos);
}

template <char (*convert)(char)>
Value change_case(Arguments arguments, Arena& arena) {
  const auto text = arguments[0].text();
  if (text.empty()) return arguments[0];
  char* bytes = arena.allocate(text.size());
  std::ranges::transform(text, bytes, convert);
  return arguments[0].with_text({bytes, text.size()});
}

Value trimmed(Arguments arguments, Arena&) {
  return arguments[0].with_text(trim(arguments[0].text()));
}

Value substring(Arguments arguments, Arena& arena) {
  const auto text = arguments[0].text();
  const size_t start = byte_offset(text, arguments[1].as_integer());
  const size_t end =
      arguments.size() > 2 ? byte_offset(text, arguments[2].as_integer()) : text.size();
  if (end == npos || start > end) return out_of_range("substring", text, arena);
  return arguments[0].with_text(text.substr(start, end - start));
}

Value index_of(Arguments arguments, Arena& arena) {
  const auto text = arguments[0].text();
  const size_t start = arguments.size() > 2 ? byte_offset(text, arguments[2].as_integer()) : 0;
  if (start == npos) return out_of_range("indexOf", text, arena);
  const size_t found = find(text, arguments[1].text(), start);
  return Value::integer(found == npos ? -1 : code_points(text.substr(0, found)));
}

/// An empty separator parts the code points.
std::vector<Value> pieces(Value string, std::string_view separator) {
  std::vector<Value> pieces;
  for (auto text = string.text(); !text.empty() || !separator.empty();) {
    const size_t end = separator.empty() ? byte_offset(text, 1) : find(text, separator);
    pieces.push_back(string.with_text(text.substr(0, end)));
    if (end == npos) break;
    text.remove_prefix(end + separator.size());
  }
  return pieces;
}

Value replace(Arguments arguments, Arena& arena) {
  auto parts = pieces(arguments[0], arguments[1].text());
  if (arguments[1].text().empty()) {
    parts.insert(parts.begin(), Value::string(""));
    parts.push_back(Value::string(""));
  }
  std::string result;
  for (const Value& part : parts) {
    if (&part != parts.data()) result += arguments[2].text();
    result += part.text();
    if (result.size() > max_computed_bytes) return too_large();
  }
  return Value::string(arena.copy(result));
}

Value split(Arguments arguments, Arena& arena) {
  return make_list(pieces(arguments[0], arguments[1].text()), arena);
}

constexpr Function table[] = {
    {"size", "a", 1, size},
    {"min", "aaaaaaaa", 1, extreme<false>},
    {"max", "aaaaaaaa", 1, extreme<true>},
    {"int", "a", 1, to_int},
    {"double", "a", 1, to_double},
    {"string", "a", 1, to_string},
    {"startsWith", "ss", 2, starts_with},
    {"endsWith", "ss", 2, ends_with},
    {"contains", "ss", 2, contains},
    {"lowerAscii", "s", 1, change_case<to_lower>},
    {"upperAscii", "s", 1, change_case<to_upper>},
    {"trim", "s", 1, trimmed},
    {"substring", "sii", 2, substring},
    {"indexOf", "ssi", 2, index_of},
    {"replace", "sss", 3, replace},
    {"split", "ss", 2, split},
    {"sha256", "s", 1, sha256},
    {"parseJson", "s", 1, from_json},
    {"toJson", "a", 1, to_json},
    {"timestamp", "a", 1, timestamp},
    {"duration", "s", 1, duration},
    {"formatTime", "asz", 1, format_time},
    {"parseTime", "ssz", 2, parse_time},
};

}  // namespace

Value unconvertible(Value value, std::string_view target, Arena& arena) {
  std::string text;
  if (value.has_text() || !append_json(text, value)) text = excerpt(value.text());
  return Value::error(arena.copy(fmt::format("cannot convert {} to {}", text, target)));
}

Value Function::call(std::span<Value> arguments, Arena& arena) const {
  if (std::ranges::any_of(arguments, &Value::is_null)) return Value::null();
  for (size_t i = 0; i < arguments.size(); ++i) {
    Value& argument = arguments[i];
    if (parameters[i] == 'a') continue;
    if (!(parameters[i] == 'i' ? argument.is_numeric() : argument.is(Kind::string))) {
      return wrong_types(name, arguments, arena);
    }
    if (parameters[i] != 'i') continue;
    const auto whole = exact_integer(argument);
    if (!whole) return unconvertible(argument, "an index", arena);
    argument = Value::integer(*whole);
  }
  return body(arguments, arena);
}

std::span<const Function> functions() {
  return table;
}

}  // namespace weir::config
