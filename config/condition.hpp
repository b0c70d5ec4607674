#pragma once

#include <optional>

#include "messages/value.hpp"

namespace weir {

/// A value as a condition: null counts as false. None for an error or any other type.
inline std::optional<bool> truth(Value value) {
  if (value.is(Kind::boolean)) return value.as_boolean();
  if (value.is_null()) return false;
  return std::nullopt;
}

}  // namespace weir
