#pragma once

#include <optional>

#include "config/iso_time.hpp"
#include "config/plan.hpp"
#include "messages/arena.hpp"

namespace weir {

/// Gives `value` its field's declared type, or says why it cannot have it.
std::optional<Rejection> apply_declaration(const DeclaredField& field, Value& value, Arena& arena);

}  // namespace weir
