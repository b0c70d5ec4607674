#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "messages/event.hpp"

// `weir replay` sends a dead letter's record through a topic of the job's own, with a first header
// that says where the record came from and which steps are done with it.

namespace weir {

inline constexpr std::string_view replay_suffix = ".weir-replay";

/// The port of a step whose branch a replayed event has already been through.
inline constexpr const char* skipped_port = "replay-skipped";

inline bool is_replay(const Input& input) {
  return input.topic.ends_with(replay_suffix);
}

struct Origin {
  std::string_view topic;
  int32_t partition = 0;
  int64_t offset = 0;
};

struct Replay {
  Origin origin;
  Millis timestamp = no_timestamp;
  uint32_t element = 0;  ///< The only one that an explode is to emit, counted from 1; or all.
  /// Packed like headers: steps that do not look at the event, each with the port that takes it.
  std::string_view shortcuts;
  std::string_view letters;  ///< Identifies the dead letters that this answers.
  std::string_view headers;  ///< The record's own.
};

/// The headers of a record for the replay topic.
std::string pack_replay(const Replay& replay);

/// None unless pack_replay made these headers.
std::optional<Replay> unpack_replay(std::string_view headers);

inline std::optional<Replay> replay_of(const Record& record) {
  if (record.headers.empty() || !is_replay(record.range->input)) return std::nullopt;
  return unpack_replay(record.headers);
}

/// Where the job first read the record.
inline Origin origin_of(const Record& record) {
  if (const auto replay = replay_of(record)) return replay->origin;
  return {record.range->input.topic, record.range->input.partition, record.offset};
}

inline std::string_view own_headers(const Record& record) {
  const auto replay = replay_of(record);
  return replay ? replay->headers : record.headers;
}

}  // namespace weir
