#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "messages/bytes.hpp"

namespace weir {

// A record's headers travel packed into one string, which keeps their order and repeats.
// A null header value is a view with a null data pointer.

void append_header(std::string& packed, std::string_view name, std::string_view value);

template <std::invocable<std::string_view, std::string_view> Visit>
void for_each_header(std::string_view packed, Visit visit) {
  for (ByteReader reader(packed); !reader.done();) {
    const auto name = reader.get_text();
    visit(name, reader.get_text());
  }
}

/// The value of the last header of that name.
std::optional<std::string_view> find_header(std::string_view packed, std::string_view name);

}  // namespace weir
