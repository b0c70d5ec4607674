#pragma once

#include <span>
#include <string_view>

#include "messages/arena.hpp"
#include "messages/value.hpp"

namespace weir::config {

/// A function that gives null if any argument is null.
struct Function {
  std::string_view name;
  /// A letter for each parameter: s takes a string, z a literal time zone, i a whole number and a
  /// anything.
  std::string_view parameters;
  size_t required;
  Value (*body)(std::span<const Value> arguments, Arena& arena);

  /// No argument is an error.
  Value call(std::span<Value> arguments, Arena& arena) const;
};

std::span<const Function> functions();

/// An error that says `value` cannot become `target`.
Value unconvertible(Value value, std::string_view target, Arena& arena);

}  // namespace weir::config
