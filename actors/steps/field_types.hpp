#pragma once

#include <optional>

#include "config/plan.hpp"
#include "messages/arena.hpp"

namespace weir {

/// ISO 8601: a date, or a date and time; UTC unless it has an offset.
std::optional<Millis> parse_iso_time(std::string_view text);

/// From epoch milliseconds, as a number or as text, or from ISO 8601.
std::optional<Millis> to_epoch_millis(Value value);

/// Gives `value` its field's declared type, or says why it cannot have it.
std::optional<Rejection> apply_declaration(const DeclaredField& field, Value& value, Arena& arena);

}  // namespace weir
