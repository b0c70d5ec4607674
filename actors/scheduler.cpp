#include "actors/scheduler.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include <caf/actor_system_config.hpp>
#include <caf/policy/unprofiled.hpp>
#include <caf/scheduler/coordinator.hpp>

namespace weir {
namespace {

using Queue = std::deque<caf::resumable*>;

// So that nothing starves, a worker serves its own queue and the shared one at least this often.
constexpr unsigned turns_until_own = 32;
constexpr unsigned turns_until_shared = 256;

struct WorkerTurns {
  Queue* own = nullptr;  ///< Null on any thread but a worker's.
  caf::resumable* next = nullptr;
  unsigned since_own = 0;
  unsigned since_shared = 0;
};

thread_local WorkerTurns turns;

/// The actors that wait for a turn: in the queue of the worker that woke them, or else the shared.
class Queues {
 public:
  explicit Queues(caf::scheduler::abstract_coordinator* /*unused*/) {}

  void push(caf::resumable* job) {
    const std::scoped_lock lock(mutex_);
    (turns.own != nullptr ? *turns.own : shared()).push_back(job);
    has_job_.notify_one();
  }

  caf::resumable* pop() {
    std::unique_lock lock(mutex_);
    if (turns.own == nullptr) turns.own = &queues_.emplace_back();
    Queue* queue = turns.own;
    if (queue->empty() || (turns.since_shared >= turns_until_shared && !shared().empty())) {
      turns.since_shared = 0;
      has_job_.wait(lock, [&] { return (queue = first_with_job()) != nullptr; });
    }
    caf::resumable* job = queue->front();
    queue->pop_front();
    return job;
  }

  /// Once the workers have ended.
  template <class Visit>
  void drain(Visit visit) {
    for (Queue& queue : queues_) std::ranges::for_each(std::exchange(queue, {}), visit);
  }

 private:
  Queue& shared() { return queues_.front(); }

  Queue* first_with_job() {
    const auto found = std::ranges::find(queues_, false, &Queue::empty);
    return found == queues_.end() ? nullptr : &*found;
  }

  std::mutex mutex_;
  std::condition_variable has_job_;
  std::deque<Queue> queues_ = std::deque<Queue>(1);
};

class FollowTheMessage : public caf::policy::unprofiled {
 public:
  // NOLINTBEGIN(readability-identifier-naming): CAF chooses these names.
  using coordinator_data = Queues;
  struct worker_data {
    explicit worker_data(caf::scheduler::abstract_coordinator* /*unused*/) {}
  };
  // NOLINTEND(readability-identifier-naming)

  template <class Coordinator>
  void central_enqueue(Coordinator* coordinator, caf::resumable* job) {
    if (turns.own != nullptr) std::swap(job, turns.next);
    if (job != nullptr) d(coordinator).push(job);
  }

  template <class Worker>
  void internal_enqueue(Worker* worker, caf::resumable* job) {
    central_enqueue(worker->parent(), job);
  }

  template <class Worker>
  void external_enqueue(Worker* worker, caf::resumable* job) {
    d(worker->parent()).push(job);
  }

  template <class Worker>
  void resume_job_later(Worker* worker, caf::resumable* job) {
    turns.next == nullptr ? void(turns.next = job) : external_enqueue(worker, job);
  }

  template <class Worker>
  caf::resumable* dequeue(Worker* worker) {
    ++turns.since_shared;
    if (caf::resumable* next = std::exchange(turns.next, nullptr)) {
      if (++turns.since_own < turns_until_own) return next;
      external_enqueue(worker, next);
    }
    turns.since_own = 0;
    return d(worker->parent()).pop();
  }

  template <class Worker, class Visit>
  void foreach_resumable(Worker* /*worker*/, Visit /*visit*/) {}

  template <class Coordinator, class Visit>
  void foreach_central_resumable(Coordinator* coordinator, Visit visit) {
    d(coordinator).drain(visit);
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
