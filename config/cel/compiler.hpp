#pragma once

#include <string>
#include <vector>

#include "config/cel/syntax.hpp"
#include "config/expression.hpp"

namespace weir::config {

/// Gives each field and meta name that `syntax` reads a slot. Throws ExpressionError.
Expression compile(const Syntax& syntax, FieldTable& fields, std::vector<std::string>& meta_names);

/// The place of `name`, which is added if it is new.
Slot meta_slot(std::vector<std::string>& meta_names, const std::string& name);

}  // namespace weir::config
