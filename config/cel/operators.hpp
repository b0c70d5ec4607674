#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string_view>

#include "messages/arena.hpp"
#include "messages/value.hpp"

// What the operators do to values. No operand here is an error, but a result may be.

namespace weir::config {

/// Of a string, list or object that an expression builds.
inline constexpr size_t max_computed_bytes = 16 << 20;

Value too_large();
/// An error that says `what` cannot take such operands.
Value wrong_types(std::string_view what, std::span<const Value> operands, Arena& arena);
/// `value` itself if it is an error already.
Value not_a_condition(Value value, Arena& arena);
Value finite(double real);

bool equal(Value left, Value right, Arena& arena);
/// None unless both are numbers, both strings or both bools.
std::optional<std::strong_ordering> order(Value left, Value right);

/// `symbol` is one of + - * / %.
Value arithmetic(char symbol, Value left, Value right, Arena& arena);
Value negate(Value value, Arena& arena);

Value is_in(Value item, Value container, Arena& arena);
Value element(Value container, Value key, Arena& arena);

Value make_list(std::span<const Value> items, Arena& arena);
/// Names and values alternate.
Value make_object(std::span<const Value> items, Arena& arena);

}  // namespace weir::config
