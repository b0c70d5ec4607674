#pragma once

#include <algorithm>
#include <string_view>

#include "messages/replay.hpp"

namespace weir {

inline constexpr std::string_view changelog_suffix = ".changelog";
inline constexpr std::string_view link_suffix = ".link";

/// Kafka's rule. It also makes the name safe as that of a file.
inline bool is_legal_topic_name(std::string_view name) {
  constexpr size_t longest = 249;
  const auto legal = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
           c == '_' || c == '-';
  };
  return !name.empty() && name.size() <= longest && name != "." && name != ".." &&
         std::ranges::all_of(name, legal);
}

/// Kafka's own topics, such as __consumer_offsets.
inline bool is_internal_topic(std::string_view name) {
  return name.starts_with("__");
}

/// Those, and the topics that weir keeps for a job.
inline bool is_reserved_topic(std::string_view name) {
  return is_internal_topic(name) || name.ends_with(changelog_suffix) ||
         name.ends_with(link_suffix) || name.ends_with(replay_suffix);
}

}  // namespace weir
