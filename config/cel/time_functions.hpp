#pragma once

#include <span>

#include "config/cel/syntax.hpp"
#include "messages/arena.hpp"

// Bodies for the table in functions.cpp. A time is epoch milliseconds.

namespace weir::config {

Value timestamp(std::span<const Value> arguments, Arena& arena);
Value duration(std::span<const Value> arguments, Arena& arena);
Value format_time(std::span<const Value> arguments, Arena& arena);
Value parse_time(std::span<const Value> arguments, Arena& arena);

/// Throws ExpressionError unless it is a literal that names a zone. A name is also a file's, so
/// events must not choose it.
void check_time_zone(const Syntax& zone);

}  // namespace weir::config
