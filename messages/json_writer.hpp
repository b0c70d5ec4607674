#pragma once

#include <string>
#include <string_view>

#include "messages/text_buffer.hpp"
#include "messages/value.hpp"

namespace weir {

/// Appends `value` as compact JSON. False for what JSON cannot hold: text that is not UTF-8, a
/// number that is not finite, an error.
template <Text Out>
[[nodiscard]] bool append_json(Out& out, Value value);

/// Whether JSON holds `text` only with an escape.
bool needs_escape(std::string_view text);

/// Appends valid UTF-8 `text` as a JSON string.
template <Text Out>
void append_json_string(Out& out, std::string_view text);

/// Any bytes as a short, quoted, single-line excerpt for a message.
std::string excerpt(std::string_view bytes);

}  // namespace weir
