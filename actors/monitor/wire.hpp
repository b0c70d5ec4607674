#pragma once

#include <string>

// Report, Tap, KeyQuestion and KeyAnswer, as nodes of one wire version exchange them.

namespace weir {

template <class Message>
std::string to_wire(const Message& message);

/// Throws Failure.
template <class Message>
Message from_wire(const std::string& bytes);

}  // namespace weir
