#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <caf/fwd.hpp>

#include "config/plan.hpp"
#include "messages/protocol.hpp"
#include "messages/remote_protocol.hpp"

namespace weir {

class Monitor;

/// This node's actor port, and its connections to other nodes. Any thread may use it.
class Network {
 public:
  /// Must come before the actor system is made.
  static void configure(caf::actor_system_config& config, const ClusterSettings& settings);

  Network(caf::actor_system& system, const ClusterSettings& settings);
  ~Network();

  /// Lets other nodes reach these shards of a job, in place of those offered before.
  void offer(const std::string& group, std::map<ShardId, ShardActor> shards);

  /// Null if the shard is not running here.
  ShardActor offered(const std::string& group, ShardId shard) const;

  /// Lets other nodes look at this one's part of a job.
  void show(const std::string& group, std::shared_ptr<Monitor> monitor);

  /// Null if the job does not run here.
  std::shared_ptr<Monitor> shown(const std::string& group) const;

  /// Blocks for a few seconds at most. Throws Failure if the node is out of reach or incompatible.
  GatewayActor connect(const std::string& address);

 private:
  /// The nodes that are connected. CAF may report a loss after the Network is gone.
  struct Peers {
    std::mutex mutex;
    std::map<std::string, GatewayActor> gateways;
  };

  GatewayActor dial(const std::string& address);
  void greet(const std::string& address, const GatewayActor& gateway);

  caf::actor_system& system_;
  caf::actor middleman_;
  GatewayActor gateway_;
  std::string own_address_;
  std::shared_ptr<Peers> peers_ = std::make_shared<Peers>();
  mutable std::mutex mutex_;
  std::map<std::string, std::map<ShardId, ShardActor>> offered_;
  std::map<std::string, std::shared_ptr<Monitor>> shown_;
};

}  // namespace weir
