#pragma once

#include <string>

#include "actors/steps/field_reader.hpp"
#include "config/plan.hpp"
#include "messages/batch.hpp"

// Slices between hosts. They hold bytes, ports and meta, and no field slots: nodes may differ in
// which fields their shards read.

namespace weir {

std::string encode_slice(const Slice& slice, const JobPlan& plan);

/// The slice borrows from `bytes`, and keeps them. Throws FormatError.
Slice decode_slice(std::string bytes, const JobPlan& plan, FieldReader& fields);

}  // namespace weir
