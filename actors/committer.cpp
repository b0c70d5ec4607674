#include "actors/committer.hpp"

#include "actors/heads.hpp"
#include "actors/monitor/dead_letter_limit.hpp"
#include "actors/monitor/monitor.hpp"
#include "actors/shell.hpp"

namespace weir {
namespace {

/// How often shards are asked for a cut even with no work, so that their state expires.
constexpr auto housekeeping_interval = std::chrono::milliseconds(1'000);

class Committer {
 public:
  using Handle = CommitterActor;

  Committer(Handle::pointer self, Job* job, std::shared_ptr<Run> run)
      : self_(self), job_(*job), run_(std::move(run)) {}

  Handle::behavior_type behavior() {
    return {[this](Recover) {
              job_.monitor->note_restoring();
              Recovered recovered{run_->recover()};
              job_.monitor->note_restored(recovered.heads);
              job_.ledger.resolve(recovered.heads);
              return recovered;
            },
            [this](Serve& serve) {
              shards_ = std::move(serve.shards);
              began_ = self_->clock().now();
              note_work();
              slow_tick_later();
            },
            [this](HasWork) { note_work(); },
            [this](Tick) {
              ticking_ = false;
              if (has_work_) tick_later();
              collect();
            },
            [this](SlowTick) {
              slow_tick_later();
              if (!ticking_) collect();
            },
            [this](CommitNow) { collect(); },
            [this](const Settled& settled) {
              raise_positions(settled_, settled.positions);
              if (!settled_.empty()) note_work();
            },
            [this](Flush) {
              auto flusher = flushers_.emplace_back(self_->make_response_promise<Done>());
              collect();
              return flusher;
            }};
  }

 private:
  using Flushers = std::vector<caf::typed_response_promise<Done>>;

  void note_work() {
    has_work_ = true;
    tick_later();
  }

  /// Ticks pause while there is no work, but keep their beat, so that work waits no longer for it.
  void tick_later() {
    if (std::exchange(ticking_, true)) return;
    self_->delayed_send(self_, interval_ - (self_->clock().now() - began_) % interval_, Tick{});
  }

  void slow_tick_later() {
    self_->delayed_send(self_, std::max(interval_, housekeeping_interval), SlowTick{});
  }

  void collect() {
    if (std::exchange(collecting_, true)) return;
    has_work_ = false;
    served_ = std::exchange(flushers_, {});
    ask_all<CutTaken>(self_, shards_, TakeCut{}, [this](std::vector<CutTaken> taken) {
      commit(std::move(taken));
      ++job_.commit_rounds;
      for (auto& flusher : served_) flusher.deliver(Done{});
      collecting_ = false;
      if (!flushers_.empty()) collect();
    });
  }

  void commit(std::vector<CutTaken> taken) {
    Cuts cuts;
    std::vector<ShardActor> owners;
    for (size_t index = 0; index < taken.size(); ++index) {
      if (!taken[index].cut) continue;
      cuts.push_back(std::move(taken[index].cut));
      owners.push_back(shards_[index]);
    }
    if (cuts.empty() && settled_.empty()) return;
    dead_letter_limit_.check(cuts);
    job_.ledger.propose(cuts);
    const Millis began = job_.clock();
    run_->commit(cuts, std::exchange(settled_, {}));
    job_.ledger.confirm();
    for (const ShardActor& shard : owners) self_->send(shard, Committed{});
    job_.monitor->note_commit(cuts, began);
  }

  Handle::pointer self_;
  Job& job_;
  std::shared_ptr<Run> run_;
  std::vector<ShardActor> shards_;
  DeadLetterLimit dead_letter_limit_{job_.plan};
  std::chrono::milliseconds interval_{job_.plan.commit_interval};
  std::chrono::steady_clock::time_point began_;
  bool ticking_ = false;
  bool has_work_ = false;  ///< That no round has yet collected.
  Positions settled_;
  bool collecting_ = false;
  Flushers flushers_;  ///< Wait for the next round.
  Flushers served_;    ///< Wait for this one.
};

}  // namespace

CommitterActor spawn_committer(caf::actor_system& system, Job& job, std::shared_ptr<Run> run) {
  return system.spawn<Shell<Committer>, caf::detached>(&job, std::move(run));
}

}  // namespace weir
