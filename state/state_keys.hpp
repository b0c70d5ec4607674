#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "state/changelog.hpp"

namespace weir {

/// A generation's records, in the order in which they are written and sorted.
enum class Part : uint8_t { page, tags, locators, index_mark };

/// Makes the keys of one space: its step and epoch, a kind, and what that kind needs.
class StateKeys {
 public:
  explicit StateKeys(const StateSpace& space);

  std::string catalog() const;
  std::string tails() const;  ///< The prefix of every tail.
  std::string tail(uint8_t first_entry) const;
  /// No record's key, but the bound between this generation's records and all older ones.
  std::string generation(uint64_t number) const;
  std::string part(uint64_t generation, Part part, uint32_t number) const;
  /// Where the local store notes its last finished trim.
  std::string trim_mark() const;

  // A keyed store has these, and pages, each of which is a generation of its own.
  std::string manifest() const;
  std::string shelf() const;  ///< The prefix of every shelved block.

 private:
  std::string prefix_;
};

/// The bytes of `key` that name its space. Empty if it is no step's key.
std::string_view space_prefix(std::string_view key);

/// Whether a step's record belongs in its page database, rather than in the head database.
bool is_paged(std::string_view key);

}  // namespace weir
