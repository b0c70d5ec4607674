#include "actors/source.hpp"

#include "actors/chain.hpp"
#include "actors/heads.hpp"
#include "actors/monitor/monitor.hpp"
#include "actors/reader.hpp"
#include "actors/shell.hpp"

namespace weir {
namespace {

constexpr auto goal_check_interval = std::chrono::milliseconds(200);
/// With two requests waiting, the reader need not wait for the source's next turn.
constexpr size_t most_reads = 2;
/// What even a batch of no records costs in credit.
constexpr size_t least_weight = 1 << 10;

class Source {
 public:
  using Handle = SourceActor;

  Source(Handle::pointer self, Job* job, const std::shared_ptr<Run>& run, CommitterActor committer,
         const std::map<ShardId, ShardActor>& local_shards)
      : self_(self),
        job_(*job),
        committer_(std::move(committer)),
        run_(run),
        reader_(spawn_reader(Handle(self), job_, run)) {
    self_->request(reader_, caf::infinite, Locate{local_shards}).then([this](Located& located) {
      shards_ = std::move(located.shards);
      probe([this](const std::vector<Head>& heads) { open(heads); });
    });
    for (unsigned lane = 0; lane < job_.lanes; ++lane) {
      lanes_.push_back(spawn_route(caf::actor_cast<StepActor>(self), job_));
    }
  }

  Handle::behavior_type behavior() {
    return {[this](Tick) { probe([this](const std::vector<Head>& heads) { follow(heads); }); },
            [this](Stop) {
              stopping_ = true;
              pump();
            },
            [this](BatchFreed) {
              --in_memory_;
              pump();
            },
            [this](Visit<Batch>& visit) { routed(std::move(visit.cargo)); },
            [](const Visit<Cut>&) { /* The route has nothing to cut. */ },
            [](const Visit<KeyQuestion>&) { /* Nor any key. */ }};
  }

 private:
  /// An answer also shows that the slices sent before it have been applied.
  template <class Then>
  void probe(Then then) {
    ask_all<Head>(self_, shards_, Probe{}, then);
  }

  void open(const std::vector<Head>& heads) {
    version_ = heads.front().job;
    for (const Head& head : heads) {
      if (head.job != version_) throw Failure(Remedy::restart_source, "shards differ in version");
      require_same_plan(head, job_.plan);
    }
    self_->request(reader_, caf::infinite, Open{heads}).then([this, heads](Done) {
      open_ = true;
      job_.monitor->note_reading();
      goal_ = run_->goal(heads);
      follow(heads);
    });
  }

  /// Other nodes read some of the inputs, so only the shards know whether the goal is reached.
  void follow(const std::vector<Head>& heads) {
    if (goal_) {
      std::erase_if(
          *goal_, [&](const auto& end) { return lowest_position(heads, end.first) >= end.second; });
      self_->delayed_send(self_, goal_check_interval, Tick{});
    }
    pump();
  }

  void pump() {
    job_.monitor->back_pressure =
        std::min(static_cast<double>(credit_used_) / static_cast<double>(job_.budget.window), 1.0);
    // The first batch lets timers that are due fire, even if there is nothing new to read.
    stopping_ = stopping_ || (goal_ && goal_->empty() && has_read_);
    if (stopping_) return wind_down();
    // Few batches are in memory at once, so that each stays in cache from reader to sink.
    while (open_ && reads_ < most_reads && reads_ + in_memory_ < most_reads + lanes_.size() &&
           credit_used_ < job_.budget.window) {
      ++reads_;
      self_->request(reader_, caf::infinite, Read{}).then([this](RecordsRead& read) {
        --reads_;
        has_read_ = true;
        route(std::move(read.records));
        pump();
      });
    }
  }

  size_t in_route() const { return next_to_route_ - next_to_slice_; }

  static size_t weight(const Records& records) { return records.weight + least_weight; }

  void route(std::shared_ptr<Records> records) {
    stopping_ = stopping_ || records->end_of_input;
    if (records->ranges.empty()) return;
    credit_used_ += weight(*records);
    ++in_memory_;
    const auto free = [source = Handle(self_)](const Batch* batch) {
      delete batch;
      caf::anon_send(source, BatchFreed{});
    };
    std::shared_ptr<Batch> batch(new Batch(job_.plan.ports.size()), free);
    batch->records = std::move(records);
    batch->now = job_.clock();
    batch->sequence = next_to_route_++;
    const auto& lane = lanes_[batch->sequence % lanes_.size()];
    move_on(Visit<Batch>{std::move(batch), lane});
  }

  void routed(std::shared_ptr<Batch> batch) {
    const uint64_t sequence = batch->sequence;
    overtakers_.emplace(sequence, std::move(batch));
    while (auto next = overtakers_.extract(next_to_slice_)) {
      ++next_to_slice_;
      send_slices(next.mapped());
    }
    pump();
  }

  void send_slices(const std::shared_ptr<Batch>& batch) {
    struct Unacked {
      size_t shards;
      size_t weight;
      TimestampSample timestamps;
      Settled settled;
      bool advances = false;
    };
    auto unacked = std::make_shared<Unacked>(shards_.size(), weight(*batch->records),
                                             TimestampSample(batch->records->items));
    for (const Range& range : batch->records->ranges) {
      const bool advances = range.from != range.to.offset;
      unacked->advances = unacked->advances || advances;
      // The first batch moves nothing, but lets the group's offsets catch up.
      if (advances || batch->sequence == 0) unacked->settled.positions[range.input] = range.to;
    }

    std::vector<Slice> slices = std::move(batch->slices);
    for (size_t shard = 0; shard < shards_.size(); ++shard) {
      slices[shard].job = version_;
      slices[shard].batch->parent = batch;
      self_->request(shards_[shard], caf::infinite, std::move(slices[shard]))
          .then([this, unacked](Done) {
            if (--unacked->shards > 0) return;
            job_.monitor->note_settled(unacked->timestamps);
            if (unacked->advances) ++job_.monitor->advances;
            acked(unacked->weight, unacked->settled);
          });
    }
    if (credit_used_ >= job_.budget.window / 2) self_->send(committer_, CommitNow{});
  }

  void acked(size_t weight, const Settled& settled) {
    credit_used_ -= weight;
    ++job_.acked_batches;
    self_->send(committer_, settled);
    if (goal_) {
      std::erase_if(*goal_, [&](const auto& end) {
        return position_in(settled.positions, end.first) >= end.second;
      });
    }
    pump();
  }

  void wind_down() {
    if (reads_ > 0 || in_route() > 0) return;
    if (credit_used_ > 0 && !std::exchange(hurried_, true)) {
      probe([this](const auto&) {
        self_->request(committer_, caf::infinite, Flush{}).then([](Done) {});
      });
    }
    if (credit_used_ > 0 || std::exchange(finishing_, true)) return;
    self_->request(committer_, caf::infinite, Flush{}).then([this](Done) {
      // Any reason but "normal" takes the linked reader and route along.
      self_->quit(caf::exit_reason::user_shutdown);
    });
  }

  Handle::pointer self_;
  Job& job_;
  CommitterActor committer_;
  std::shared_ptr<Run> run_;
  ReaderActor reader_;
  std::vector<ShardInbox> shards_;
  std::vector<std::shared_ptr<const Chain>> lanes_;
  JobVersion version_;
  std::optional<Positions> goal_;  ///< The part of it that is not yet reached.

  bool open_ = false;
  bool has_read_ = false;
  bool stopping_ = false;
  bool hurried_ = false;
  bool finishing_ = false;
  size_t reads_ = 0;
  size_t in_memory_ = 0;
  size_t credit_used_ = 0;
  uint64_t next_to_route_ = 0;
  uint64_t next_to_slice_ = 0;
  std::map<uint64_t, std::shared_ptr<Batch>> overtakers_;  ///< Left their lane ahead of turn.
};

}  // namespace

SourceActor spawn_source(caf::actor_system& system, Job& job, std::shared_ptr<Run> run,
                         CommitterActor committer, std::map<ShardId, ShardActor> local_shards) {
  return system.spawn<Shell<Source>>(&job, std::move(run), std::move(committer),
                                     std::move(local_shards));
}

}  // namespace weir
