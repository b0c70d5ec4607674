#include "actors/committer.hpp"

#include "actors/heads.hpp"
#include "actors/shell.hpp"

namespace weir {
namespace {

class Committer {
 public:
  using Handle = CommitterActor;

  Committer(Handle::pointer self, Job* job, std::shared_ptr<Run> run)
      : self_(self), job_(*job), run_(std::move(run)) {}

  Handle::behavior_type behavior() {
    return {[this](Recover) {
              Recovered recovered{run_->recover()};
              job_.ledger.resolve(recovered.heads);
              return recovered;
            },
            [this](Serve& serve) {
              shards_ = std::move(serve.shards);
              tick_later();
            },
            [this](Tick) {
              tick_later();
              collect();
            },
            [this](CommitNow) { collect(); },
            [this](const Settled& settled) { raise_positions(settled_, settled.positions); },
            [this](Flush) {
              auto flusher = flushers_.emplace_back(self_->make_response_promise<Done>());
              collect();
              return flusher;
            }};
  }

 private:
  using Flushers = std::vector<caf::typed_response_promise<Done>>;

  void tick_later() {
    self_->delayed_send(self_, std::chrono::milliseconds(job_.plan.commit_interval), Tick{});
  }

  void collect() {
    if (std::exchange(collecting_, true)) return;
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
    job_.ledger.propose(cuts);
    run_->commit(cuts, std::exchange(settled_, {}));
    job_.ledger.confirm();
    for (const ShardActor& shard : owners) self_->send(shard, Committed{});
  }

  Handle::pointer self_;
  Job& job_;
  std::shared_ptr<Run> run_;
  std::vector<ShardActor> shards_;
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
