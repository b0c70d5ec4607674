#pragma once

#include <fmt/format.h>

#include <cstdlib>
#include <string>

#include "bench/kafka/record.hpp"

namespace weir::chaos {

/// The number after the first `label`, or 0.
inline uint64_t number_after(const std::string& label, const std::string& text) {
  const size_t at = text.find(label);
  return at == std::string::npos ? 0 : std::strtoull(text.c_str() + at + label.size(), nullptr, 10);
}

inline std::string describe(const std::string& topic, const bench::Record& output) {
  return fmt::format("{}/{} has at offset {} {}", topic, output.partition, output.offset,
                     output.value.value_or("null"));
}

}  // namespace weir::chaos
