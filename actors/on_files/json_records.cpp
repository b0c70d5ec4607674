#include "actors/on_files/json_records.hpp"

#include <algorithm>
#include <utility>

#include "config/text.hpp"
#include "messages/json_reader.hpp"

namespace weir {
namespace {

using config::trim;

constexpr size_t npos = std::string_view::npos;

/// A byte-order mark too, where files that had one were joined.
constexpr std::string_view gap_bytes = " \t\r\n,[]\xEF\xBB\xBF";

std::optional<bool> lines_or_unknown(bool is_all) {
  return is_all ? std::optional(false) : std::nullopt;
}

/// A line of JSON Lines may begin with a bracket too, but the next then begins a new object.
std::optional<bool> is_array_of_records(std::string_view text, bool is_all) {
  const std::string_view inside = trim(text.substr(1));
  if (inside.empty()) return lines_or_unknown(is_all);
  if (!inside.starts_with('{') && !inside.starts_with(']')) return false;
  const std::string_view line = config::take_line(text);
  if (line.ends_with(',') || line.ends_with('[')) return true;
  if (trim(text).empty()) return is_all ? std::optional(true) : std::nullopt;
  return !trim(text).starts_with('{');
}

}  // namespace

std::optional<bool> JsonRecords::suits(std::string_view head, bool is_all) {
  const bool is_cut = head.size() > max_line_bytes;
  is_all = is_all || is_cut;
  const std::string_view text = trim(without_bom(head.substr(0, max_line_bytes)));
  if (text.empty()) return lines_or_unknown(is_all);
  if (text.starts_with('[')) return is_array_of_records(text, is_all);
  if (!text.starts_with('{') || trim(text.substr(0, text.find('\n'))).ends_with('}')) return false;

  JsonRecords records;
  const size_t size = records.first_record(text);
  if (size == 0 && !is_cut) return lines_or_unknown(is_all);
  return records.fault().empty() && text.substr(0, size - 1).find('\n') != npos;
}

std::string_view JsonRecords::without_gaps(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(gap_bytes), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n,]") + 1);
}

size_t JsonRecords::first_record(std::string_view text) {
  size_t at = place_ == Place::gap ? text.find_first_not_of(gap_bytes) : 0;
  if (place_ == Place::gap && at < text.size()) {
    place_ = text[at] == '{' ? Place::object : Place::other_value;
    last_ = ',';
  }
  for (; at < text.size(); ++at) {
    if (!(in_string_ ? take_in_string(text[at]) : take(text[at]))) continue;
    place_ = Place::gap;
    return at + 1;
  }
  return 0;
}

void JsonRecords::end_input() {
  if (depth_ > 0 || in_string_) fail("the input ends within it");
}

bool JsonRecords::take_in_string(char c) {
  if (c == '\n') return fail("a quote is never closed");
  if (!std::exchange(escaped_, false)) {
    escaped_ = c == '\\';
    in_string_ = c != '"';
  }
  return false;
}

bool JsonRecords::take(char c) {
  if (place_ == Place::other_value) {
    if (c == '{' || c == '}' || c == ':') return fail("it does not begin with {");
    in_string_ = c == '"';
    return c == ',' || c == ']' || c == '\n';
  }
  if (static_cast<unsigned char>(c) <= ' ') return false;
  const char before = std::exchange(last_, c);
  in_string_ = c == '"';
  if (c == '{' || c == '[') {
    ++depth_;
    return before != ':' && before != ',' && before != '[' &&
           fail("a comma or a closing bracket is missing");
  }
  if ((c != '}' && c != ']') || --depth_ > 0) return false;
  return c == '}' || fail("its brackets do not match");
}

bool JsonRecords::fail(std::string_view why) {
  fault_ = why;
  return true;
}

}  // namespace weir
