#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// ASCII only, so that the locale never changes what a config means.

namespace weir::config {

inline constexpr std::string_view spaces = " \t\n\v\f\r";

inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

inline bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

inline bool is_word_character(char c) {
  return is_letter(c) || is_digit(c) || c == '_';
}

inline bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_word_character);
}

inline char to_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

inline char to_upper(char c) {
  return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower);
  return result;
}

inline std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

/// As Java trims: control characters go too.
inline std::string_view trim_blanks(std::string_view text) {
  const auto blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes and returns the leading characters that pass `test`.
template <class Test>
std::string_view take_while(std::string_view& text, Test test) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

/// Removes the first line and returns it trimmed.
inline std::string_view take_line(std::string_view& text) {
  const auto line = take_while(text, [](char c) { return c != '\n'; });
  if (!text.empty()) text.remove_prefix(1);
  return trim(line);
}

inline bool is_comment(std::string_view line) {
  return line.starts_with(';') || line.starts_with('#');
}

}  // namespace weir::config
