#include "tests/chaos/network.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "tests/support/command.hpp"

namespace weir::chaos {
namespace {

using testing::run_command;

void nft(int host, const std::string& command) {
  run_command(fmt::format("{} nft '{}'", fmt::join(Network::enter(host), " "), command));
}

}  // namespace

Network::Network(int hosts) : hosts_(hosts) {
  const bool has_route = testing::read_lines("/proc/net/route").size() > 1;
  if (getpid() != 1 || has_route) {
    throw std::runtime_error("this needs namespaces of its own: run scripts/chaos");
  }
  // ip keeps the names of namespaces under /run; no other process sees this mount.
  run_command(
      fmt::format("mount -t tmpfs chaos /run && ip link set dev lo up && "
                  "ip link add name hub up type bridge && ip address add {}/24 dev hub",
                  address(hub)));
  for (int host = 1; host <= hosts; ++host) {
    run_command(
        fmt::format("ip netns add {0} && "
                    "ip link add name {0} up master hub type veth peer name eth0 netns {0} && "
                    "ip -n {0} address add {1}/24 dev eth0 && "
                    "ip -n {0} link set dev eth0 up && ip -n {0} link set dev lo up",
                    name(host), address(host)));
  }
  // Only input is filtered: a drop on the way out would tell the sender, unlike a real cut.
  for (int host = hub; host <= hosts; ++host) {
    nft(host,
        "add table ip cuts; add chain ip cuts arriving { type filter hook input priority 0; }");
  }
}

std::string Network::name(int host) {
  return fmt::format("node{}", host);
}

std::string Network::address(int host) {
  return fmt::format("10.77.0.{}", 10 + host);
}

testing::Strings Network::enter(int host) {
  if (host == hub) return {};
  return {"ip", "netns", "exec", name(host)};
}

void Network::block(int from, int to, int port) {
  const std::string only = port == 0 ? "" : fmt::format("tcp dport {}", port);
  nft(to, fmt::format("add rule ip cuts arriving ip saddr {} {} drop", address(from), only));
}

void Network::cut(int host, int other) {
  block(host, other);
  block(other, host);
}

void Network::heal() const {
  for (int host = hub; host <= hosts_; ++host) nft(host, "flush chain ip cuts arriving");
}

}  // namespace weir::chaos
