#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include <fmt/format.h>

namespace weir {

/// What a failure calls for, mildest first.
enum class Remedy : uint8_t {
  restart_source = 1,  ///< Shards keep their work; the source probes them again.
  restart_run,         ///< Recover from what is committed, as often as it takes.
  await_term,          ///< The group has moved on; the next assignment starts a run.
  restart_few_times,   ///< A new run may cure it. If it keeps coming back, halt.
  rebuild_state,       ///< The same, once the damaged local store is wiped.
  halt,                ///< No retry cures it: exit 1.
  refuse,              ///< The config or the command is at fault: exit 2.
};

/// Its text names the cause and, where the job halts, what to do.
class Failure : public std::runtime_error {
 public:
  template <class... Args>
  Failure(Remedy remedy, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), remedy_(remedy) {}

  Remedy remedy() const { return remedy_; }

 private:
  Remedy remedy_;
};

}  // namespace weir
