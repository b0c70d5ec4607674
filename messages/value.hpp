#pragma once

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

  static Value null() { return {Kind::null, {}}; }
  static Value boolean(bool value) { return {Kind::boolean, int64_t{value}, 0}; }
  static Value integer(int64_t value) { return {Kind::integer, value, 0}; }
  static Value real(double value) {
    Value result{Kind::real, {}};
    result.real_ = value;
    return result;
  }
  static Value number(std::string_view json) { return {Kind::number, json}; }
  /// Any bytes.
  static Value string(std::string_view text) { return {Kind::string, text}; }
  /// Valid UTF-8 that JSON holds with no escape.
  static Value plain_string(std::string_view text) {
    Value result = string(text);
    result.plain_ = true;
    return result;
  }
  static Value array(std::string_view json) { return {Kind::array, json}; }
  static Value object(std::string_view json) { return {Kind::object, json}; }
  static Value error(std::string_view message) { return {Kind::error, message}; }

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  bool is_null() const { return kind_ <= Kind::null; }
  bool is_numeric() const { return kind_ >= Kind::integer && kind_ <= Kind::number; }
  bool is_plain() const { return plain_; }
  bool has_text() const { return kind_ >= Kind::number; }

  bool as_boolean() const { return integer_ != 0; }
  int64_t as_integer() const { return integer_; }
  double as_real() const { return real_; }
  std::string_view text() const { return {text_, size_}; }

  /// The same kind of value over other storage.
  Value with_text(std::string_view text) const {
    Value result{kind_, text};
    result.plain_ = plain_;
    return result;
  }

  /// The type as messages to users name it.
  std::string_view type_name() const {
    constexpr std::string_view names[] = {"null",   "null",   "bool", "number", "number",
                                          "number", "string", "list", "object", "error"};
    return names[static_cast<size_t>(kind_)];
  }

 private:
  Value(Kind kind, std::string_view text)
      : text_(text.data()), size_(static_cast<uint32_t>(text.size())), kind_(kind) {}
  Value(Kind kind, int64_t value, uint32_t size) : integer_(value), size_(size), kind_(kind) {}

  union {
    const char* text_ = nullptr;
    int64_t integer_;
    double real_;
  };
  uint32_t size_ = 0;
  Kind kind_ = Kind::missing;
  bool plain_ = false;
};

}  // namespace weir
