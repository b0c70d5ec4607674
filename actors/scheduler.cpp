#include "actors/scheduler.hpp"

#include <utility>

#include <caf/actor_system_config.hpp>
#include <caf/policy/work_sharing.hpp>
#include <caf/scheduler/coordinator.hpp>

namespace weir {
namespace {

/// After this many turns in a row, a worker goes to the shared queue, so that nothing starves.
constexpr int longest_streak = 32;

struct WorkerTurns {
  bool is_worker = false;
  int streak = 0;
  caf::resumable* next = nullptr;
};

thread_local WorkerTurns turns;

class FollowTheMessage : public caf::policy::work_sharing {
 public:
  template <class Coordinator>
  void central_enqueue(Coordinator* coordinator, caf::resumable* job) {
    if (turns.is_worker) std::swap(job, turns.next);
    if (job != nullptr) enqueue(coordinator, job);
  }

  template <class Worker>
  void internal_enqueue(Worker* worker, caf::resumable* job) {
    central_enqueue(worker->parent(), job);
  }

  template <class Worker>
  void resume_job_later(Worker* worker, caf::resumable* job) {
    turns.next == nullptr ? void(turns.next = job) : enqueue(worker->parent(), job);
  }

  template <class Worker>
  caf::resumable* dequeue(Worker* worker) {
    turns.is_worker = true;
    if (caf::resumable* next = std::exchange(turns.next, nullptr)) {
      if (++turns.streak < longest_streak) return next;
      enqueue(worker->parent(), next);
    }
    turns.streak = 0;
    return work_sharing::dequeue(worker);
  }
};

}  // namespace

void use_chain_scheduler(caf::actor_system_config& config, unsigned threads) {
  config.load<caf::scheduler::coordinator<FollowTheMessage>>();
  config.set("scheduler.max-threads", threads);
  // A step with a second batch waiting lets the first go on ahead.
  config.set("scheduler.max-throughput", 1);
}

}  // namespace weir
