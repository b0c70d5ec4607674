#include "actors/cluster/network.hpp"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/io/middleman.hpp>
#include <caf/scoped_actor.hpp>

#include "actors/shell.hpp"
#include "tests/support/command.hpp"
#include "tests/support/temp_dir.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// On a loopback address that follows from the process id, so no other test has it.
Address address_of(int node) {
  const int pid = getpid();
  return {fmt::format("127.{}.{}.{}", 1 + (pid >> 16), (pid >> 8) & 255, pid & 255),
          static_cast<uint16_t>(17500 + node)};
}

struct TestNode {
  struct Config : caf::actor_system_config {
    explicit Config(const ClusterSettings& settings) {
      set("scheduler.policy", caf::atom("sharing"));
      Network::configure(*this, settings);
    }
  };

  explicit TestNode(int number, const std::optional<TlsFiles>& tls = {})
      : settings{address_of(number), address_of(number), tls} {}

  ClusterSettings settings;
  Config config{settings};
  caf::actor_system system{config};
  Network network{system, settings};
};

/// Why a probe through the gateway fails. No shard runs in these tests.
std::string probe(TestNode& from, const GatewayActor& gateway) {
  std::string refusal;
  caf::scoped_actor(from.system)
      ->request(gateway, 60s, ProbeAtom::value, std::string("group"), uint32_t{0})
      .receive([](const std::string&) {},
               [&](const caf::error& error) { refusal = to_failure(error).what(); });
  return refusal;
}

/// CAF fails a handshake that meets a heartbeat, and sources try again too.
GatewayActor connect(TestNode& from, const Address& to) {
  for (int attempts = 1;; ++attempts) {
    try {
      return from.network.connect(to.text());
    } catch (const Failure& failure) {
      if (attempts == 20 ||
          std::string_view(failure.what()).find("wire version") != std::string_view::npos)
        throw;
    }
  }
}

TEST(Network, AnIncompatibleNodeIsRefusedByName) {
  TestNode node(1);
  TestNode newer(2);
  const auto greeter = newer.system.spawn(
      [](const std::string& release) -> caf::behavior {
        return {[release](HelloAtom) { return caf::make_message(wire_version + 1, release); }};
      },
      std::string("9.9.9"));
  const Address address = address_of(3);
  ASSERT_TRUE(newer.system.middleman().publish(greeter, address.port, address.host.c_str(), true));
  EXPECT_THAT([&] { connect(node, address); },
              ThrowsMessage<Failure>(AllOf(HasSubstr(address.text()), HasSubstr("weir 9.9.9"))));
  caf::anon_send_exit(greeter, caf::exit_reason::kill);
}

TEST(Network, PeersCannotLookUpCafsOwnServers) {
  TestNode node(1);
  for (const auto name : {caf::atom("ConfigServ"), caf::atom("SpawnServ")}) {
    EXPECT_FALSE(node.system.registry().get(name)) << caf::to_string(name);
  }
}

TEST(Network, AFailedHandshakeLeavesOtherConnectionsAlone) {
  const testing::TempDir certs;
  testing::run_command(testing::script("certs") + " " + testing::shell_word(certs.path()) +
                       " node 2>/dev/null");
  const TlsFiles tls{certs / "node.pem", certs / "node.key", certs / "ca.pem"};
  TestNode client(1, tls);
  TestNode server(2, tls);
  const GatewayActor gateway = connect(client, address_of(2));

  // What a health check that speaks HTTP sends.
  sockaddr_in target{.sin_family = AF_INET, .sin_port = htons(address_of(2).port)};
  inet_pton(AF_INET, address_of(2).host.c_str(), &target.sin_addr);
  const int checker = socket(AF_INET, SOCK_STREAM, 0);
  ASSERT_EQ(::connect(checker, reinterpret_cast<sockaddr*>(&target), sizeof target), 0);
  std::string bytes = "GET / HTTP/1.0\r\n\r\n";
  ASSERT_EQ(write(checker, bytes.data(), bytes.size()), std::ssize(bytes));
  while (read(checker, bytes.data(), bytes.size()) > 0) continue;
  close(checker);

  for (int round = 0; round < 3; ++round)
    EXPECT_THAT(probe(client, gateway), HasSubstr("restoring"));
}

}  // namespace
}  // namespace weir
