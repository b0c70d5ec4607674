#include "config/cel/scanner.hpp"

#include <charconv>
#include <cmath>
#include <iterator>

#include <fmt/format.h>
#include <boost/locale/utf.hpp>

#include "config/cel/syntax.hpp"
#include "config/text.hpp"
#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"
#include "messages/number.hpp"

namespace weir::config {
namespace {

/// For habits from other languages.
std::string_view hint(std::string_view ahead) {
  if (ahead.starts_with('=')) return "; compare with ==";
  if (ahead.starts_with('&')) return "; write &&";
  if (ahead.starts_with('|')) return "; write ||";
  if (ahead.starts_with("\u201c") || ahead.starts_with("\u2018")) return "; use straight quotes";
  if (ahead.starts_with('@') || ahead.starts_with('$') || (ahead.front() & 0x80) != 0) {
    return R"(; write event["name"] for a field with such a name)";
  }
  const std::string word = lower_case(take_while(ahead, is_word_character));
  if (word == "and") return "; write &&";
  if (word == "or") return "; write ||";
  if (word == "not") return "; write !(...)";
  return "";
}

bool starts_with_digit(std::string_view text) {
  return !text.empty() && is_digit(text.front());
}

}  // namespace

Scanner::Scanner(std::string_view source) : rest_(source) {
  if (source.size() > max_expression_bytes) {
    throw ExpressionError(
        fmt::format("the expression is longer than {} KiB", max_expression_bytes >> 10));
  }
  if (!is_utf8(source)) throw ExpressionError("the expression is not UTF-8 text");
}

std::string_view Scanner::ahead() const {
  return trim(rest_);
}

void Scanner::fail_expecting(std::string_view what) const {
  if (ahead().empty()) throw ExpressionError(fmt::format("expected {} at the end", what));
  throw ExpressionError(fmt::format("expected {} at {}{}", what, excerpt(ahead()), hint(ahead())));
}

bool Scanner::take(std::string_view token) {
  if (!ahead().starts_with(token)) return false;
  const auto after = ahead().substr(token.size());
  if (is_letter(token.back()) && !after.empty() && is_word_character(after.front())) return false;
  rest_ = after;
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!take(token)) fail_expecting(excerpt(token));
}

void Scanner::expect_end() {
  if (!ahead().empty()) fail_expecting("an operator or the end");
}

std::string_view Scanner::take_identifier() {
  rest_ = ahead();
  return starts_with_digit(rest_) ? "" : take_while(rest_, is_word_character);
}

std::string_view Scanner::take_loose_name() {
  rest_ = ahead();
  return take_while(rest_, [](char c) {
    return is_word_character(c) || c == '-' || c == '@' || c == '$' || (c & 0x80) != 0;
  });
}

std::optional<std::string> Scanner::take_number() {
  auto text = ahead();
  std::string number;
  const auto take_one = [&](std::string_view characters) {
    if (text.empty() || characters.find(text.front()) == std::string_view::npos) return false;
    number += text.front();
    text.remove_prefix(1);
    return true;
  };
  const auto at_fraction = [&] {
    return text.starts_with('.') && starts_with_digit(text.substr(1));
  };

  take_one("-");
  if (!starts_with_digit(text) && !at_fraction()) return std::nullopt;
  const auto whole = take_while(text, is_digit);
  number += whole.empty() ? "0" : whole;
  if (at_fraction() && take_one(".")) number += take_while(text, is_digit);
  if (take_one("eE")) {
    take_one("+-");
    number += take_while(text, is_digit);
  }
  const bool leading_zero = whole.size() > 1 && whole.front() == '0';
  if (leading_zero || !is_digit(number.back()) || !take_while(text, is_word_character).empty()) {
    fail_expecting("a number like 12, 0.5 or 1e6");
  }
  // What is computed may be read again, and the JSON reader refuses even 0e999.
  Arena arena;
  if (Value value; parse_json(number, value, arena) || !std::isfinite(to_real(value)))
    fail_expecting("a smaller number");
  rest_ = text;
  return number;
}

std::optional<std::string> Scanner::take_string() {
  const auto start = ahead();
  const bool raw = start.starts_with('r') || start.starts_with('R');
  const auto opened = start.substr(raw ? 1 : 0);
  if (!opened.starts_with('"') && !opened.starts_with('\'')) return std::nullopt;
  std::string text;
  for (rest_ = opened.substr(1); !rest_.empty();) {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == opened.front()) return text;
    if (c == '\\' && !raw && !rest_.empty()) {
      take_escape(text);
    } else {
      text += c;
    }
  }
  throw ExpressionError(fmt::format("the string at {} has no closing quote", excerpt(start)));
}

void Scanner::take_escape(std::string& text) {
  constexpr std::string_view letters = "\\\"'/bfnrt";
  constexpr std::string_view meanings = "\\\"'/\b\f\n\r\t";
  const char letter = rest_.front();
  if (const size_t place = letters.find(letter); place != std::string_view::npos) {
    text += meanings[place];
    rest_.remove_prefix(1);
    return;
  }
  if (letter != 'u' && letter != 'U') {
    throw ExpressionError(fmt::format(
        R"(unknown escape before {}; double the backslash, or write a raw string, r"...")",
        excerpt(rest_)));
  }
  const size_t length = letter == 'u' ? 4 : 8;
  const auto digits = rest_.substr(1, length);
  boost::locale::utf::code_point point = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), point, 16).ptr;
  if (end != digits.data() + length || !boost::locale::utf::is_valid_codepoint(point)) {
    fail_expecting(R"(a code point like \u00e9 or \U0001F600)");
  }
  boost::locale::utf::utf_traits<char>::encode(point, std::back_inserter(text));
  rest_.remove_prefix(1 + length);
}

}  // namespace weir::config
