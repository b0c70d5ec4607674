#pragma once

#include <vector>

#include "config/plan.hpp"
#include "messages/json_reader.hpp"
#include "messages/text_buffer.hpp"

// An event's payload as JSON in which declared fields have their declared types.

namespace weir {

/// The top-level members. None for raw bytes.
std::vector<JsonMember> typed_members(const JobPlan& plan, const Event& event, Arena& arena);

/// The object, which need not be compact. Null for raw bytes or a tombstone.
Value typed_object(const JobPlan& plan, const Event& event, Arena& arena);

/// An object; for raw bytes a string, and for a tombstone null. False if raw bytes are not UTF-8.
[[nodiscard]] bool append_event_json(TextBuffer& out, const JobPlan& plan, const Event& event,
                                     Arena& arena);

}  // namespace weir
