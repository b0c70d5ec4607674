#pragma once

#include <random>

#include "tests/chaos/cluster.hpp"

namespace weir::chaos {

/// The choices of one injection, which follow from its seed.
struct Choices {
  /// It goes up by one with each injection of a kind, so that the variants take turns.
  uint64_t variant = 0;
  std::mt19937_64 random;

  /// The running hosts, in a random order.
  Hosts victims(const Cluster& cluster);
  Seconds up_to(Seconds most);
};

/// Takes a cluster of two or three working nodes, harms it, undoes the harm, and leaves two or
/// three nodes running. It throws if they do not cope meanwhile.
struct Fault {
  std::string kind;
  std::function<void(Cluster&, Choices&)> inject;
};

/// This fault can only come first: it takes a cluster with no node, whose job has never run.
inline constexpr std::string_view creation_fault = "kill-creating";

std::vector<Fault> all_faults();

}  // namespace weir::chaos
