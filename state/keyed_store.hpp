#pragma once

// The state and timers of one keyed step on one shard. docs/keyed-state-format.md gives its bytes.
//
// One thread uses it. It never writes to disk: a change is durable once the cut that handed it
// over is committed, and is lost with this object before that. Any call may throw StateError or
// StateDamaged, after which the object must be dropped.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "messages/state_changes.hpp"
#include "messages/time.hpp"
#include "state/state_reader.hpp"

namespace weir {

enum class TimeDomain : uint8_t { processing, event };

/// Both store the same records, so either opens what the other wrote.
enum class StateBackend { leveldb, memory };

enum class Renew : uint8_t { on_write, on_read_and_write };

/// An entry expires exactly `length` of processing time after it was last renewed. A changed
/// length applies to an entry from its next renewal.
struct StateTtl {
  Millis length = forever;
  Renew renew = Renew::on_write;
};

/// One of an operator's states. For each key it is an ordered map of byte strings.
struct NamedState {
  /// Throws std::invalid_argument unless the TTL is positive.
  NamedState(const std::string& name, StateTtl ttl);

  std::string prefix;  ///< Of its entries among a key's others.
  StateTtl ttl;
};

class KeyedStore {
 public:
  virtual ~KeyedStore() = default;

  // For the host.

  /// Processing time, for TTL.
  virtual void set_now(Millis now) = 0;
  /// Worth calling some eight keys ahead of `select`.
  virtual void prefetch(std::string_view key) = 0;
  /// Sets the key that states and timers act on.
  virtual void select(std::string_view key) = 0;
  virtual std::string_view key() const = 0;

  /// A key has at most one timer for a domain and time.
  virtual void set_timer(TimeDomain domain, Millis time) = 0;
  virtual void cancel_timer(TimeDomain domain, Millis time) = 0;
  /// Removes the earliest timer at or before `up_to`, and selects its key. Of timers with one time,
  /// that is the one set first.
  virtual std::optional<Millis> pop_timer(TimeDomain domain, Millis up_to) = 0;

  /// Drops all states and timers of the current key.
  virtual void clear_key() = 0;

  /// The memory that changes since the last cut hold.
  virtual size_t uncut_bytes() const = 0;
  /// Appends what changed, and a bounded amount of clean-up. Call it about once a second even when
  /// idle, and only when the local store holds all that earlier cuts handed over.
  virtual void cut(StateChanges& out) = 0;

  // For the classes in states.hpp. A view lasts until the next call.

  struct Range {
    std::string_view from;
    std::optional<std::string_view> to;  ///< Exclusive.
    bool is_read = true;                 ///< For Renew::on_read_and_write.
  };
  /// Returns whether to go on. It may change any state of the current key.
  using Visitor = std::function<bool(std::string_view entry, std::string_view value)>;

  virtual std::optional<std::string_view> get(const NamedState& state, std::string_view entry) = 0;
  virtual void put(const NamedState& state, std::string_view entry, std::string_view value) = 0;
  virtual void erase(const NamedState& state, std::string_view entry) = 0;
  virtual void clear(const NamedState& state) = 0;
  virtual void scan(const NamedState& state, const Range& range, const Visitor& visit) = 0;
  /// Renews nothing.
  virtual std::optional<std::string_view> last_entry(const NamedState& state) = 0;
};

/// `leveldb` stays within `memory`, apart from the changes of this cut and the last. `memory` loads
/// everything here and never reads again.
///
/// While memory lasts, pages are withheld from the local store for `withhold_for`. That needs a
/// changelog to restore them from, and a ResumePoint.
std::unique_ptr<KeyedStore> open_keyed_store(StateBackend backend, StateReader reader,
                                             size_t memory, Millis withhold_for = 0);

}  // namespace weir
