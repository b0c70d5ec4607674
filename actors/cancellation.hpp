#pragma once

#include <atomic>

#include "messages/failure.hpp"

namespace weir {

/// Lets one thread ask another's long wait to give up.
class Cancellation {
 public:
  void request() { requested_ = true; }

  void throw_if_requested() const {
    if (requested_) throw Failure(Remedy::restart_run, "the run was ended");
  }

 private:
  std::atomic<bool> requested_ = false;
};

}  // namespace weir
