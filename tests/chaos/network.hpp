#pragma once

#include <string>

#include "tests/support/outputs.hpp"

namespace weir::chaos {

/// Hosts, numbered from 1, each a network namespace, on a bridge in this process's own namespace.
/// All of it goes away with the namespaces that scripts/chaos puts this process in.
class Network {
 public:
  /// The bridge itself, where the brokers and the suite run.
  static constexpr int hub = 0;

  /// Throws if this process can reach any network already.
  explicit Network(int hosts);

  static std::string name(int host);
  static std::string address(int host);
  /// The words that make a command run on the host.
  static testing::Strings enter(int host);

  /// Silently drops what `from` sends to `to`: everything, or only what goes to `port`.
  static void block(int from, int to, int port = 0);
  /// Drops everything that passes between the two.
  static void cut(int host, int other);
  void heal() const;

 private:
  int hosts_;
};

}  // namespace weir::chaos
