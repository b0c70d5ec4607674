#pragma once

#include <cstdint>
#include <string_view>

#include "messages/position.hpp"
#include "messages/time.hpp"
#include "messages/value.hpp"

namespace weir {

inline constexpr Millis no_timestamp = -1;

inline constexpr size_t max_line_bytes = size_t{16} << 20;

/// Kafka tells a null key, value or header from an empty one; here it has a null data pointer.
inline bool is_null(std::string_view bytes) {
  return bytes.data() == nullptr;
}

/// One input record as it was read. Its batch owns the bytes.
struct Record {
  const Range* range = nullptr;
  int64_t offset = 0;
  int64_t line = 0;  ///< Counted from 1; in files only.
  Millis timestamp = no_timestamp;
  std::string_view key;
  std::string_view value;
  std::string_view headers;  ///< Packed; see headers.hpp.
  bool oversized = false;    ///< A line too long to hold; `value` is only its beginning.
};

/// Why an event is a dead letter.
struct Rejection {
  std::string_view reason;  ///< A stable code.
  std::string_view message;
};

/// What a keyed step with a time, or with two inputs, knows of an event beside its key.
struct Timing {
  Millis time = never;
  /// The latest time among the events before it in its batch and input.
  Millis latest_before = never;
  uint8_t side = 0;
  bool is_late = false;
};

inline constexpr uint32_t no_author = UINT32_MAX;

/// A record on its way through the steps. Several steps may read one event, so a step that
/// changes anything emits a copy.
struct Event {
  const Record* record = nullptr;
  /// What a sink would write: the record's own bytes until a map replaces them.
  std::string_view value;
  /// One value for each slot of the job's field table.
  const Value* fields = nullptr;
  /// One value for each of the job's meta names; null until a map attaches one.
  const Value* meta = nullptr;
  /// The encoded key, at the inlet of a keyed step. Empty if the key is missing.
  std::string_view key;
  Timing* timing = nullptr;  ///< At the inlet of a keyed step other than a plain dedup.
  const Rejection* rejection = nullptr;
  /// Where a dedup wants to hear that the event ended, on some branch, as no dead letter.
  bool* survived = nullptr;
  /// The step that produced `value`, and so knows how to read it. With none, it is raw.
  uint32_t author = no_author;
  /// Rises through a batch, so that a union can put its inputs back in order.
  uint32_t order : 31 = 0;
  /// A declared type makes some field differ from its text in `value`.
  bool retyped : 1 = false;
  /// Its place, from 1, in the array that the first explode took it from. It breaks ties in
  /// `order`.
  uint32_t element = 0;

  uint64_t place_in_batch() const { return uint64_t{order} << 32U | element; }
};

}  // namespace weir
