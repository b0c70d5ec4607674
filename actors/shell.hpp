#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include <caf/actor_system.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "messages/failure.hpp"
#include "messages/protocol.hpp"

namespace weir {

/// A Failure as an actor's exit reason or error reply, and back.
caf::error to_error(const Failure& failure);
Failure to_failure(const caf::error& error);

/// The Failure that an exception of any kind amounts to.
Failure to_failure(const std::exception_ptr& exception);

/// Runs `Body` as a typed actor. `Body` names its `Handle`, takes the actor as its constructor's
/// first argument, and has a behavior(). It is built on the actor's own turn and destroyed as the
/// actor ends, whoever still holds a handle; an exception ends the actor with its Failure.
template <class Body>
class Shell : public Body::Handle::base {
 public:
  using Handle = typename Body::Handle;

  template <class... Args>
  explicit Shell(caf::actor_config& config, Args... args) : Handle::base(config) {
    build_ = [this, ... args = std::move(args)]() mutable {
      body_.emplace(this, std::move(args)...);
    };
    this->set_exception_handler([](caf::scheduled_actor*, std::exception_ptr& thrown) {
      return to_error(to_failure(thrown));
    });
  }

  typename Handle::behavior_type make_behavior() override {
    std::exchange(build_, {})();
    return body_->behavior();
  }

  void on_exit() override { body_.reset(); }

 private:
  std::function<void()> build_;
  std::optional<Body> body_;
};

/// Asks every actor the same, and passes on their replies in the actors' order. An error reply
/// goes to the asker's error handler, which by default ends it.
template <class Reply, class Self, class Actor, class Question, class Then>
void ask_all(Self* self, const std::vector<Actor>& actors, const Question& question, Then then) {
  if (actors.empty()) return then(std::vector<Reply>{});
  auto replies = std::make_shared<std::vector<Reply>>(actors.size());
  auto awaited = std::make_shared<size_t>(actors.size());
  for (size_t index = 0; index < actors.size(); ++index) {
    self->request(actors[index], caf::infinite, question).then([=](Reply& reply) {
      (*replies)[index] = std::move(reply);
      if (--*awaited == 0) then(std::move(*replies));
    });
  }
}

}  // namespace weir
