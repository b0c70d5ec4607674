#include "actors/supervisor.hpp"

#include "actors/cluster/network.hpp"
#include "actors/committer.hpp"
#include "actors/log.hpp"
#include "actors/monitor/monitor.hpp"
#include "actors/retry_policy.hpp"
#include "actors/shard.hpp"
#include "actors/shell.hpp"
#include "actors/source.hpp"
#include "actors/stall_alarm.hpp"

namespace weir {
namespace {

/// Ticks run only while a retry or a stop waits for them. Slow ticks keep time otherwise.
constexpr auto tick_interval = std::chrono::milliseconds(100);
constexpr auto slow_tick_interval = std::chrono::milliseconds(1'000);
/// How long a stop waits for what was read to commit. Whatever does not is read again next time.
constexpr Millis stop_patience = 15'000;
constexpr Millis committer_patience = 300'000;

/// Blocks on the group, on a thread of its own, and tells the supervisor of each term.
class MembershipBody {
 public:
  using Handle = MembershipActor;

  MembershipBody(Handle::pointer self, const SupervisorActor& supervisor,
                 std::shared_ptr<Membership> membership)
      : self_(self), membership_(std::move(membership)) {
    membership_->assigned = [supervisor](std::shared_ptr<Term> term) {
      caf::anon_send(supervisor, Assigned{std::move(term)});
    };
    membership_->revoked = [supervisor] {
      auto ended = std::make_shared<std::promise<void>>();
      const auto end = ended->get_future();
      caf::anon_send(supervisor, Revoked{std::move(ended)});
      end.wait();
    };
  }

  ~MembershipBody() {
    membership_->leave();
    membership_->assigned = {};
    membership_->revoked = {};
  }

  Handle::behavior_type behavior() {
    self_->send(self_, Tick{});
    return {[this](Tick) {
      if (membership_->poll()) self_->send(self_, Tick{});
    }};
  }

 private:
  Handle::pointer self_;
  std::shared_ptr<Membership> membership_;
};

class Supervisor {
 public:
  using Handle = SupervisorActor;

  Supervisor(Handle::pointer self, Job* job, std::shared_ptr<Membership> membership)
      : self_(self),
        job_(*job),
        terms_(std::move(membership)),
        membership_(self->spawn<Shell<MembershipBody>, caf::detached>(Handle(self), terms_)) {
    self->set_down_handler([this](caf::down_msg& down) { actor_ended(down); });
    self->monitor(membership_);
  }

  Handle::behavior_type behavior() {
    self_->send(self_, SlowTick{});
    return {[this](Assigned& assigned) {
              term_ = std::move(assigned.term);
              retries_.forgive();
              advance();
            },
            [this](Revoked& revoked) {
              term_.reset();
              if (run_) revoker_ = std::move(revoked.ended);
              end_run();
            },
            [this](RunEnded) { run_ended(); },
            [this](Tick) {
              ticking_ = false;
              now_ += tick_interval.count();
              advance();
            },
            [this](SlowTick) {
              self_->delayed_send(self_, slow_tick_interval, SlowTick{});
              if (!ticking_) now_ += slow_tick_interval.count();
              watch_committer();
              advance();
            },
            [this](Stop) { stop(); }};
  }

 private:
  /// Takes whichever step is now due.
  void advance() {
    if ((stop_by_ || !retries_.may_try(now_)) && !std::exchange(ticking_, true))
      self_->delayed_send(self_, tick_interval, Tick{});
    if (stop_by_) {
      if (!source_ || now_ > *stop_by_) end_run();
      if (!run_ && membership_) self_->send_exit(membership_, caf::exit_reason::user_shutdown);
      if (!run_ && !membership_) self_->quit(verdict_ ? to_error(*verdict_) : caf::error{});
    } else if (term_ && retries_.may_try(now_)) {
      if (!run_) start_run();
      if (serving_ && !source_) start_source();
    }
  }

  void start_run() {
    run_ = term_->new_run();
    can_retry_ = term_->can_retry();
    // Every actor of the run shares this, so its end shows that none can touch the run any more.
    lease_ = {run_.get(), [self = Handle(self_), run = run_](Run*) mutable {
                run.reset();
                caf::anon_send(self, RunEnded{});
              }};
    committer_ = watched(spawn_committer(self_->system(), job_, lease_));
    self_->request(committer_, caf::infinite, Recover{})
        .then(
            [this, asked = committer_](const Recovered& recovered) {
              if (asked == committer_) serve(recovered.heads);
            },
            [](const caf::error&) { /* Its end is reported too, with the cause. */ });
  }

  void serve(const std::map<ShardId, Head>& heads) {
    Serve serve;
    for (const auto& [id, head] : heads) {
      shards_[id] =
          watched(spawn_shard(self_->system(), job_, lease_, committer_, id, head, heads.size()));
      serve.shards.push_back(shards_[id]);
    }
    self_->send(committer_, std::move(serve));
    serving_ = true;
    offer_shards();
    last_round_time_ = now_;
    log_info(job_.plan.label(), "running {} of {} shards", heads.size(), job_.plan.shards);
    advance();
  }

  void offer_shards() {
    job_.monitor->note_shards(serving_ ? lease_ : nullptr, shards_);
    if (job_.network != nullptr) job_.network->offer(job_.plan.group_id, shards_);
  }

  void start_source() {
    source_ = watched(spawn_source(self_->system(), job_, lease_, committer_, shards_));
  }

  template <class Actor>
  Actor watched(Actor actor) {
    self_->monitor(actor);
    ++run_actors_;
    return actor;
  }

  void end_run() {
    if (!lease_) return;
    run_->cancellation.request();
    self_->send_exit(std::exchange(committer_, nullptr), caf::exit_reason::kill);
    self_->send_exit(std::exchange(source_, nullptr), caf::exit_reason::kill);
    for (const auto& [id, shard] : std::exchange(shards_, {})) {
      self_->send_exit(shard, caf::exit_reason::kill);
    }
    serving_ = false;
    offer_shards();
    leased_ = true;
    lease_.reset();
  }

  void run_ended() {
    leased_ = false;
    release_run();
  }

  /// Waits for every exit reason as well, since the gravest may be the last to arrive.
  void release_run() {
    if (!run_ || lease_ || leased_ || run_actors_ > 0) return;
    if (can_retry_ && failure_ && failure_->remedy() == Remedy::rebuild_state)
      run_->state().wipe_all();
    run_.reset();
    revoker_.reset();
    if (auto failure = std::exchange(failure_, {})) judge(*failure);
    advance();
  }

  void actor_ended(const caf::down_msg& down) {
    if (down.source == membership_) {
      membership_ = nullptr;
      if (down.reason != caf::exit_reason::user_shutdown) halt(to_failure(down.reason));
      return advance();
    }
    --run_actors_;
    const bool was_source = down.source == source_;
    if (was_source) source_ = nullptr;
    if (was_source && down.reason == caf::exit_reason::user_shutdown) {
      run_->all_committed();
      return stop();
    }

    const Failure failure = to_failure(down.reason);
    if (was_source && failure.remedy() == Remedy::restart_source && can_retry_) {
      judge(failure);
      return advance();
    }
    const bool is_echo = !lease_ && failure.remedy() <= Remedy::restart_run && !failure_;
    if (!is_echo && (!failure_ || failure.remedy() > failure_->remedy())) failure_ = failure;
    end_run();
    release_run();
  }

  void judge(const Failure& failure) {
    job_.monitor->note_failure(failure);
    if (!can_retry_ || !retries_.retry(failure, now_)) return halt(failure);
    if (failure.remedy() == Remedy::await_term) term_.reset();
    if (failure.remedy() != Remedy::restart_source) {
      log_warning(job_.plan.label(), "retrying: {}", failure.what());
    } else if (const auto stalled = stall_alarm_.note_failure(job_.monitor->advances, now_)) {
      log_warning(job_.plan.label(), "stalled for {} s: {}", *stalled / 1000, failure.what());
    } else {
      write_log(LogLevel::debug, job_.plan.label(), failure.what());
    }
  }

  void halt(const Failure& failure) {
    if (!verdict_) verdict_ = failure;
    end_run();
    stop_by_ = now_;
  }

  void stop() {
    if (!stop_by_) stop_by_ = can_retry_ ? now_ + stop_patience : forever;
    self_->send(source_, Stop{});
    advance();
  }

  void watch_committer() {
    if (std::exchange(last_round_, job_.commit_rounds) != last_round_) last_round_time_ = now_;
    if (serving_ && now_ - last_round_time_ > committer_patience + job_.plan.commit_interval) {
      // A stuck thread cannot be ended, so there is no waiting for the run.
      self_->quit(
          to_error({Remedy::halt, "no commit has ended for {} s", committer_patience / 1000}));
    }
  }

  Handle::pointer self_;
  Job& job_;
  std::shared_ptr<Membership> terms_;  ///< Runs borrow from it, so it must outlive them.
  MembershipActor membership_;
  /// Counted in ticks, so that neither a frozen process nor a clock that jumps uses up patience.
  Millis now_ = 0;
  bool ticking_ = false;
  RetryPolicy retries_;
  StallAlarm stall_alarm_;
  std::shared_ptr<Term> term_;
  std::shared_ptr<std::promise<void>> revoker_;
  std::optional<Millis> stop_by_;
  std::optional<Failure> verdict_;
  bool can_retry_ = true;

  std::shared_ptr<Run> run_;
  std::shared_ptr<Run> lease_;  ///< Null once the run is ending.
  bool leased_ = false;         ///< Actors of the ending run still hold the lease.
  size_t run_actors_ = 0;
  bool serving_ = false;
  CommitterActor committer_;
  std::map<ShardId, ShardActor> shards_;
  SourceActor source_;
  std::optional<Failure> failure_;  ///< The gravest that the run has met.
  uint64_t last_round_ = 0;
  Millis last_round_time_ = 0;
};

}  // namespace

SupervisorActor spawn_supervisor(caf::actor_system& system, Job& job,
                                 std::shared_ptr<Membership> membership) {
  // Detached, since releasing a run waits for its connections to close.
  return system.spawn<Shell<Supervisor>, caf::detached>(&job, std::move(membership));
}

}  // namespace weir
