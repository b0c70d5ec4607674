#include "actors/cluster/network.hpp"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include <caf/actor_registry.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/io/middleman.hpp>
#include <caf/openssl/manager.hpp>
#include <caf/openssl/publish.hpp>
#include <caf/scoped_actor.hpp>

#include "actors/cluster/gateway.hpp"
#include "actors/cluster/tls_errors.hpp"
#include "actors/cluster/tls_files.hpp"
#include "actors/heads.hpp"
#include "actors/log.hpp"
#include "config/address.hpp"
#include "messages/failure.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

constexpr auto connect_timeout = 2s;

Failure unreachable(const std::string& address, std::string_view why) {
  return {Remedy::restart_source, "cannot connect to {}: {}", address, why};
}

/// A plain connection, which shows that a peer answers. CAF connects with no timeout, on one thread
/// for all peers, so a silent host would hold up every other connection for minutes.
class Knock {
 public:
  explicit Knock(const Address& peer) {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int code =
            getaddrinfo(peer.host.c_str(), std::to_string(peer.port).c_str(), &hints, &found)) {
      throw unreachable(peer.text(), gai_strerror(code));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);
    int error = 0;
    for (; found != nullptr; found = found->ai_next) {
      socket_ = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
      const timeval patience{.tv_sec = 1};
      setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
      if (connect(socket_, found->ai_addr, found->ai_addrlen) == 0) return;
      error = errno == EINPROGRESS ? ETIMEDOUT : errno;
      close(socket_);
    }
    throw unreachable(peer.text(), std::generic_category().message(error));
  }
  Knock(const Knock&) = delete;
  Knock& operator=(const Knock&) = delete;
  ~Knock() { close(socket_); }

 private:
  int socket_ = -1;
};

}  // namespace

void Network::configure(caf::actor_system_config& config, const ClusterSettings& settings) {
  config.load<caf::io::middleman>();
  // With neither, a frozen peer goes unnoticed.
  config.set("middleman.heartbeat-interval", caf::timespan(500ms));
  config.set("middleman.connection-timeout", caf::timespan(5s));
  // Deserialising is one copy, which is cheaper than a hand-over to a worker.
  config.set("middleman.workers", 0);
  if (!settings.tls) return;
  check_tls_files(*settings.tls);
  config.load<caf::openssl::manager>();
  config.openssl_certificate = settings.tls->cert;
  config.openssl_key = settings.tls->key;
  config.openssl_cafile = settings.tls->ca;
}

Network::Network(caf::actor_system& system, const ClusterSettings& settings)
    : system_(system),
      middleman_(caf::actor_cast<caf::actor>(settings.tls ? system.openssl_manager().actor_handle()
                                                          : system.middleman().actor_handle())),
      gateway_(spawn_gateway(system, *this)),
      own_address_(settings.advertise.text()) {
  system.middleman().backend().post(clear_tls_errors_on_this_thread);
  // Peers could otherwise read and write CAF's settings, and spawn actors.
  system.registry().erase(caf::atom("ConfigServ"));
  system.registry().erase(caf::atom("SpawnServ"));

  const auto& [host, port] = settings.listen;
  const auto published = settings.tls
                             ? caf::openssl::publish(gateway_, port, host.c_str(), true)
                             : system.middleman().publish(gateway_, port, host.c_str(), true);
  if (!published) {
    caf::anon_send_exit(gateway_, caf::exit_reason::kill);
    throw Failure(Remedy::halt,
                  "cannot listen on {}: the port is taken, or the address is not this host's",
                  settings.listen.text());
  }
  log_info({}, "listening on {} as {}, {}", settings.listen.text(), settings.advertise.text(),
           settings.tls ? "with mutual TLS" : "with no TLS");
}

Network::~Network() {
  const caf::scoped_actor self(system_);
  self->send_exit(gateway_, caf::exit_reason::kill);
  self->wait_for(gateway_);
}

void Network::offer(const std::string& group, std::map<ShardId, ShardActor> shards) {
  const std::scoped_lock lock(mutex_);
  offered_[group] = std::move(shards);
}

ShardActor Network::offered(const std::string& group, ShardId shard) const {
  const std::scoped_lock lock(mutex_);
  const auto job = offered_.find(group);
  if (job == offered_.end() || !job->second.contains(shard)) return {};
  return job->second.at(shard);
}

void Network::show(const std::string& group, std::shared_ptr<Monitor> monitor) {
  const std::scoped_lock lock(mutex_);
  shown_[group] = std::move(monitor);
}

std::shared_ptr<Monitor> Network::shown(const std::string& group) const {
  const std::scoped_lock lock(mutex_);
  return shown_.contains(group) ? shown_.at(group) : nullptr;
}

GatewayActor Network::connect(const std::string& address) {
  {
    const std::scoped_lock lock(peers_->mutex);
    if (const auto known = peers_->gateways.find(address); known != peers_->gateways.end())
      return known->second;
  }
  // Two nodes that dial each other at the same moment each close the other's connection.
  if (address < own_address_) std::this_thread::sleep_for(50ms + 1ms * (random_number() % 100));
  GatewayActor gateway = dial(address);
  greet(address, gateway);
  {
    const std::scoped_lock lock(peers_->mutex);
    peers_->gateways[address] = gateway;
  }
  caf::actor_cast<caf::abstract_actor*>(gateway)->attach_functor(
      [peers = std::weak_ptr(peers_), address] {
        if (const auto alive = peers.lock()) {
          const std::scoped_lock lock(alive->mutex);
          alive->gateways.erase(address);
        }
      });
  return gateway;
}

GatewayActor Network::dial(const std::string& address) {
  const auto peer = Address::parse(address);
  if (!peer) throw unreachable(address, "it is not a node with a cluster section");
  // Held open, or the peer would reuse its descriptor and could take one connection for the other.
  const Knock knock(*peer);
  const caf::scoped_actor self(system_);
  GatewayActor gateway;
  self->request(middleman_, connect_timeout, caf::connect_atom_v, peer->host, peer->port)
      .receive(
          [&](const caf::node_id&, caf::strong_actor_ptr& actor, const std::set<std::string>&) {
            gateway = caf::actor_cast<GatewayActor>(actor);
          },
          [](const caf::error&) { /* CAF's reasons say no more than the message below. */ });
  if (gateway) return gateway;
  throw unreachable(
      address,
      "the handshake failed; the node is frozen, or its TLS settings or CA differ from this one's");
}

void Network::greet(const std::string& address, const GatewayActor& gateway) {
  const caf::scoped_actor self(system_);
  std::string trouble;
  self->request(gateway, connect_timeout, HelloAtom::value)
      .receive(
          [&](uint32_t version, const std::string& release) {
            if (version == wire_version) return;
            trouble = fmt::format(
                "it runs weir {} with wire version {}, and this node weir {} with {}; run "
                "one release on all nodes",
                release, version, WEIR_VERSION, wire_version);
          },
          [&](const caf::error&) { trouble = "it does not answer"; });
  if (!trouble.empty()) throw unreachable(address, trouble);
}

}  // namespace weir
