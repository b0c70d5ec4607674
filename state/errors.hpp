#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace weir {

/// The local store cannot be used: an I/O failure, another process in it, or a newer format.
class StateError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  StateError(const std::filesystem::path& path, const std::string& cause)
      : std::runtime_error("state in " + path.string() + ": " + cause) {}
};

/// Stored bytes are corrupt, or a record that others promise is missing. Wiping cures it.
class StateDamaged : public StateError {
 public:
  using StateError::StateError;
  StateDamaged(const std::filesystem::path& path, const std::string& cause)
      : StateError(path, "damaged: " + cause) {}
};

}  // namespace weir
