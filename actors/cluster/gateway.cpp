#include "actors/cluster/gateway.hpp"

#include "actors/cluster/slice_codec.hpp"
#include "actors/fault_points.hpp"
#include "actors/monitor/monitor.hpp"
#include "actors/monitor/wire.hpp"
#include "actors/shell.hpp"
#include "state/changelog.hpp"

namespace weir {
namespace {

constexpr Millis ack_patience = 10'000;

class Gateway {
 public:
  using Handle = GatewayActor;

  Gateway(Handle::pointer self, const Network* network) : self_(self), network_(*network) {
    // A newer node's unknown message must not end the gateway.
    self->set_default_handler(caf::drop);
  }

  Handle::behavior_type behavior() {
    return {[](HelloAtom) -> caf::result<uint32_t, std::string> {
              return {wire_version, std::string(WEIR_VERSION)};
            },
            [this](ProbeAtom, const std::string& group, uint32_t shard) {
              return relay<Head, std::string>(group, shard, Probe{},
                                              [](const Head& head) { return encode_head(head); });
            },
            [this](SliceAtom, const std::string& group, uint32_t shard, std::string& bytes) {
              return relay<Done, caf::ok_atom>(group, shard, EncodedSlice{std::move(bytes)},
                                               [](Done) { return caf::ok_atom_v; });
            },
            [this](KeyAtom, const std::string& group, uint32_t shard, const std::string& bytes) {
              return relay<KeyAnswer, std::string>(group, shard, from_wire<KeyQuestion>(bytes),
                                                   to_wire<KeyAnswer>);
            },
            [this](ReportAtom, const std::string& group) -> caf::result<std::string> {
              const auto monitor = network_.shown(group);
              if (!monitor) return job_is_absent();
              return to_wire(monitor->report());
            },
            [this](TapAtom, const std::string& group,
                   const std::string& bytes) -> caf::result<std::vector<std::string>> {
              const auto monitor = network_.shown(group);
              if (!monitor) return job_is_absent();
              return monitor->taps.drain(from_wire<Tap>(bytes));
            }};
  }

 private:
  static caf::error job_is_absent() {
    return to_error({Remedy::restart_source, "it does not run the job"});
  }

  template <class Reply, class Answer, class Question, class Translate>
  caf::typed_response_promise<Answer> relay(const std::string& group, ShardId id, Question question,
                                            Translate translate) {
    auto promise = self_->make_response_promise<Answer>();
    if (const ShardActor shard = network_.offered(group, id)) {
      self_->request(shard, caf::infinite, std::move(question))
          .then([=](const Reply& reply) mutable { promise.deliver(translate(reply)); },
                [=](caf::error& error) mutable { promise.deliver(std::move(error)); });
    } else {
      promise.deliver(to_error({Remedy::restart_source, "it is restoring, or has moved"}));
    }
    return promise;
  }

  Handle::pointer self_;
  const Network& network_;
};

class RemoteShard {
 public:
  using Handle = ShardInbox;

  RemoteShard(Handle::pointer self, const SourceActor& source, const Job* job, ShardId shard,
              std::string address, GatewayActor gateway)
      : self_(self),
        plan_(job->plan),
        shard_(shard),
        address_(std::move(address)),
        gateway_(std::move(gateway)),
        patience_(ack_patience + plan_.commit_interval) {
    self->link_to(source);
    // Requests to a node that is gone get no error until they time out.
    self->set_down_handler([this](caf::down_msg&) { fail("the connection is lost"); });
    self->monitor(gateway_);
  }

  Handle::behavior_type behavior() {
    return {[this](Probe) {
              auto promise = self_->make_response_promise<Head>();
              self_->request(gateway_, patience_, ProbeAtom::value, plan_.group_id, shard_)
                  .then(
                      [=](const std::string& head) mutable { promise.deliver(decode_head(head)); },
                      [this](const caf::error& error) { fail(error); });
              return promise;
            },
            [this](const Slice& slice) {
              auto ack = self_->make_response_promise<Done>();
              send_with_faults({encode_slice(slice, plan_), ack});
              return ack;
            }};
  }

 private:
  struct Outgoing {
    std::string bytes;
    caf::typed_response_promise<Done> ack;
  };

  void send(Outgoing slice) {
    self_
        ->request(gateway_, patience_, SliceAtom::value, plan_.group_id, shard_,
                  std::move(slice.bytes))
        .then([ack = slice.ack](caf::ok_atom) mutable { ack.deliver(Done{}); },
              [this](const caf::error& error) { fail(error); });
  }

  void send_with_faults(Outgoing slice) {
    const std::string fault = fault_point("slice");
    auto overtaken = std::exchange(held_back_, {});
    if (fault == "repeat" || fault == "drop-ack") {
      caf::anon_send(gateway_, SliceAtom::value, plan_.group_id, shard_, slice.bytes);
    }
    if (fault == "reorder") {
      held_back_ = std::move(slice);
    } else if (fault == "drop-ack") {
      fail("no answer");
    } else if (fault != "drop") {
      send(std::move(slice));
    }
    if (overtaken) send(std::move(*overtaken));
  }

  void fail(const caf::error& error) {
    fail(error == caf::sec::request_timeout
             ? fmt::format("no answer in {} s", patience_.count() / 1000)
             : to_failure(error).what());
  }

  void fail(const std::string& why) {
    self_->quit(to_error({Remedy::restart_source, "shard {} on {}: {}", shard_, address_, why}));
  }

  Handle::pointer self_;
  const JobPlan& plan_;
  ShardId shard_;
  std::string address_;
  GatewayActor gateway_;
  std::chrono::milliseconds patience_;
  std::optional<Outgoing> held_back_;
};

}  // namespace

GatewayActor spawn_gateway(caf::actor_system& system, const Network& network) {
  return system.spawn<Shell<Gateway>>(&network);
}

ShardInbox spawn_remote_shard(const SourceActor& source, const Job& job, ShardId shard,
                              const std::string& address, const GatewayActor& gateway) {
  return source.home_system().spawn<Shell<RemoteShard>>(source, &job, shard, address, gateway);
}

}  // namespace weir
