#pragma once

#include <optional>
#include <span>

#include "config/iso_time.hpp"
#include "config/plan.hpp"
#include "messages/arena.hpp"

namespace weir {

/// Gives `value` its field's declared type, or says why it cannot have it.
std::optional<Rejection> apply_declaration(const DeclaredField& field, Value& value, Arena& arena);

/// The same for each field's slot. Sets `retyped`, unless it is null, if any value's JSON changes.
std::optional<Rejection> apply_declarations(std::span<const DeclaredField> fields, Value* slots,
                                            Arena& arena, bool* retyped);

}  // namespace weir
