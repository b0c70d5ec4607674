#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <caf/fwd.hpp>

#include "actors/job.hpp"
#include "actors/run.hpp"

namespace weir {

/// The actor system, with one supervisor for each job.
class Node {
 public:
  Node(unsigned threads, const std::optional<ClusterSettings>& cluster);
  ~Node();

  void start(Job& job, std::shared_ptr<Membership> membership);

  /// Has every job commit what it has read, and leave. Any thread may call it.
  void stop();

  bool was_stopped() const;

  caf::actor_system& system() const;
  /// Null with no cluster section.
  Network* network() const;

  /// Returns once every job has ended, and meanwhile calls `tick` about twice a second. If one
  /// halts, stops the others and returns its Failure. A thread may then be stuck, so the process
  /// should exit without destroying the node.
  std::optional<Failure> wait(const std::function<void()>& tick);

 private:
  struct Actors;
  std::unique_ptr<Actors> actors_;
};

}  // namespace weir
