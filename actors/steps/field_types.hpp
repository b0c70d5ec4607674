#pragma once

#include <optional>

#include "config/iso_time.hpp"
#include "config/plan.hpp"
#include "messages/arena.hpp"

namespace weir {

using config::parse_iso_time;

/// From epoch milliseconds, as a number or as text, or from ISO 8601.
std::optional<Millis> to_epoch_millis(Value value);

/// Gives `value` its field's declared type, or says why it cannot have it.
std::optional<Rejection> apply_declaration(const DeclaredField& field, Value& value, Arena& arena);

}  // namespace weir
