#pragma once

#include <cstdint>
#include <map>

#include "messages/time.hpp"

namespace weir {

/// Decides when to believe a registry that says it lacks a schema id. A replica that lags says so
/// wrongly, and a record that is read twice must take the same route both times.
class MissingSchemas {
 public:
  static constexpr Millis doubt_lasts = 10'000;
  static constexpr Millis memory = 300'000;

  enum class Verdict {
    in_doubt,   ///< Ask again.
    confirmed,  ///< It has been missing for long enough.
    assumed,    ///< Too many have been missing lately to wait for each.
  };

  /// `asked` is when the question was sent.
  Verdict note_missing(int32_t id, Millis asked);
  void note_found(int32_t id) { doubts_.erase(id); }

 private:
  struct Doubt {
    Millis first_asked;
    Millis last_asked;
    Millis missing_for = 0;
  };

  bool may_wait_for(int32_t id, Millis now) const;

  std::map<int32_t, Doubt> doubts_;
};

}  // namespace weir
