#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "state/changelog.hpp"
#include "state/errors.hpp"

namespace weir {

class Database;

/// Reads one space of one shard, from any thread, while LocalState is written. It throws
/// StateError once that LocalState is gone.
class StateReader {
 public:
  const StateSpace& space() const { return space_; }

  std::optional<std::string> get(std::string_view key) const;
  /// Visits in order the records whose keys start with `prefix`, which includes their kind.
  void scan(std::string_view prefix,
            const std::function<void(std::string_view key, std::string_view value)>& visit) const;
  void scan_keys(std::string_view prefix, const std::function<void(std::string_view)>& visit) const;

  /// Throws StateDamaged, for records that are not what their owner wrote.
  [[noreturn]] void report_damage(const std::string& cause) const;

 private:
  friend class LocalState;
  StateReader(StateSpace space, std::shared_ptr<Database> head, std::string head_prefix,
              std::shared_ptr<Database> pages);

  StateSpace space_;
  std::shared_ptr<Database> head_;
  std::string head_prefix_;  ///< Of this shard's records in the head database.
  std::shared_ptr<Database> pages_;
};

}  // namespace weir
