#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace weir {

enum class Kind : uint8_t {
  missing,  ///< Reads as null everywhere but in has().
  null,
  boolean,
  integer,
  real,
  number,  ///< Still the JSON text it came as, so that a copy loses no digit.
  string,
  array,   ///< Valid JSON text.
  object,  ///< Valid JSON text.
  error,   ///< A failed expression; the text says why.
};

/// A field's or an expression's value. Text is borrowed, from a batch or from the plan.
class Value {
 public:
  constexpr Value() = default;

  static Value null() { return {Kind::null, uint64_t{0}}; }
  static Value boolean(bool value) { return {Kind::boolean, value ? 1U : 0U}; }
  static Value integer(int64_t value) { return {Kind::integer, static_cast<uint64_t>(value)}; }
  static Value real(double value) { return {Kind::real, std::bit_cast<uint64_t>(value)}; }
  static Value number(std::string_view json) { return {Kind::number, json}; }
  /// Any bytes.
  static Value string(std::string_view text) { return {Kind::string, text}; }
  /// Valid UTF-8 that JSON holds with no escape.
  static Value plain_string(std::string_view text) { return {Kind::string, text, plain_flag}; }
  static Value array(std::string_view json) { return {Kind::array, json}; }
  static Value object(std::string_view json) { return {Kind::object, json}; }
  static Value error(std::string_view message) { return {Kind::error, message}; }

  Kind kind() const { return static_cast<Kind>(tag_); }
  bool is(Kind wanted) const { return kind() == wanted; }
  bool is_null() const { return kind() <= Kind::null; }
  bool is_numeric() const { return kind() >= Kind::integer && kind() <= Kind::number; }
  bool is_plain() const { return (tag_ & plain_flag) != 0; }
  bool has_text() const { return kind() >= Kind::number; }

  bool as_boolean() const { return bits_ != 0; }
  int64_t as_integer() const { return static_cast<int64_t>(bits_); }
  double as_real() const { return std::bit_cast<double>(bits_); }
  std::string_view text() const { return {std::bit_cast<const char*>(bits_), tag_ >> size_shift}; }

  /// The same kind of value over other storage.
  Value with_text(std::string_view text) const { return {kind(), text, tag_ & plain_flag}; }

  /// The type as messages to users name it.
  std::string_view type_name() const {
    constexpr std::string_view names[] = {"null",   "null",   "bool", "number", "number",
                                          "number", "string", "list", "object", "error"};
    return names[static_cast<size_t>(kind())];
  }

 private:
  static constexpr uint64_t plain_flag = 1 << 8;
  static constexpr int size_shift = 32;

  Value(Kind kind, std::string_view text, uint64_t flags = 0)
      : bits_(std::bit_cast<uint64_t>(text.data())),
        tag_(text.size() << size_shift | flags | static_cast<uint64_t>(kind)) {}
  Value(Kind kind, uint64_t bits) : bits_(bits), tag_(static_cast<uint64_t>(kind)) {}

  // Two whole words. A CPU stalls when it copies a word that was just written in parts.
  uint64_t bits_ = 0;
  uint64_t tag_ = 0;
};

}  // namespace weir
