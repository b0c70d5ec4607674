#include "actors/shard.hpp"

#include <deque>
#include <variant>

#include "actors/chain.hpp"
#include "actors/cluster/slice_codec.hpp"
#include "actors/heads.hpp"
#include "actors/shard_progress.hpp"
#include "actors/shell.hpp"

namespace weir {
namespace {

/// How often, at most, an idle shard lets its steps expire state.
constexpr Millis housekeeping_interval = 900;
/// How often it commits even so, which shows that its local store is not behind the changelog.
constexpr Millis heartbeat_interval = 60'000;

/// Sends one batch or cut at a time through its steps, so that no barrier needs aligning.
class Shard {
 public:
  using Handle = ShardActor;

  Shard(Handle::pointer self, Job* job, const std::shared_ptr<Run>& run, CommitterActor committer,
        ShardId shard, const Head& head, size_t local_shards)
      : self_(self),
        job_(*job),
        committer_(std::move(committer)),
        local_shards_(local_shards),
        progress_(job->plan, shard, head),
        steps_(spawn_shard_steps(caf::actor_cast<StepActor>(self), job_, run, shard, head,
                                 local_shards)),
        fields_(job->plan),
        committed_(head) {}

  /// Sources on other nodes would otherwise wait for their timeout.
  ~Shard() {
    const auto refuse = [](auto& promise) {
      promise.deliver(to_error({Remedy::restart_source, "it has stopped"}));
    };
    for (Request& request : queue_) {
      auto* prober = std::get_if<Prober>(&request);
      prober != nullptr ? refuse(*prober) : refuse(std::get_if<QueuedSlice>(&request)->ack);
    }
    if (working_ack_.pending()) refuse(working_ack_);
    std::ranges::for_each(uncut_acks_, refuse);
    std::ranges::for_each(cut_acks_, refuse);
    for (auto* list : {&questions_, &uncut_questions_, &cut_questions_}) {
      for (Question& question : *list) refuse(question.asker);
    }
  }

  Handle::behavior_type behavior() {
    return {[this](Probe) {
              auto prober = self_->make_response_promise<Head>();
              enqueue(prober);
              return prober;
            },
            [this](Slice& slice) { return enqueue_slice(std::move(slice)); },
            [this](EncodedSlice& encoded) { return enqueue_slice(std::move(encoded)); },
            [this](TakeCut) {
              auto taker = cut_taker_ = self_->make_response_promise<CutTaken>();
              work();
              return taker;
            },
            [this](KeyQuestion& question) {
              auto asker = self_->make_response_promise<KeyAnswer>();
              questions_.push_back({std::make_shared<KeyQuestion>(std::move(question)), asker});
              work();
              return asker;
            },
            [this](Committed) {
              for (Question& question : std::exchange(cut_questions_, {})) question.reply();
              committed_ = std::move(committing_);
              for (Ack& ack : std::exchange(cut_acks_, {})) ack.deliver(Done{});
            },
            [this](Visit<Batch>& visit) { batch_returned(std::move(visit.cargo)); },
            [this](Visit<Cut>& visit) { cut_returned(std::move(visit.cargo)); },
            [this](const Visit<KeyQuestion>&) { question_returned(); }};
  }

 private:
  using Ack = caf::typed_response_promise<Done>;
  using Prober = caf::typed_response_promise<Head>;
  struct QueuedSlice {
    std::variant<Slice, EncodedSlice> slice;
    Ack ack;
  };

  struct Question {
    void reply() { asker.deliver(content->answer); }

    std::shared_ptr<KeyQuestion> content;
    caf::typed_response_promise<KeyAnswer> asker;
  };

  using Request = std::variant<Prober, QueuedSlice>;

  Ack enqueue_slice(std::variant<Slice, EncodedSlice> slice) {
    auto ack = self_->make_response_promise<Done>();
    enqueue(QueuedSlice{std::move(slice), ack});
    return ack;
  }

  void enqueue(Request request) {
    queue_.push_back(std::move(request));
    work();
  }

  bool has_work_to_commit() const {
    return !uncut_acks_.empty() || working_ack_.pending() || !uncut_questions_.empty();
  }
  bool at_cut_limit() const { return uncut_bytes_ >= job_.cut_limit / local_shards_; }

  void work() {
    if (!busy_ && cut_taker_.pending()) begin_cut();
    if (!busy_ && !questions_.empty()) begin_question();
    // Timers that a slice made due fire before the next slice, and before its own ack.
    if (!busy_ && working_ack_.pending() && !at_cut_limit())
      begin_trip(std::make_shared<Batch>(job_.plan.ports.size()));
    while (!busy_ && !queue_.empty() && !at_cut_limit()) {
      auto request = std::move(queue_.front());
      queue_.pop_front();
      if (auto* prober = std::get_if<Prober>(&request)) {
        prober->deliver(committed_);
      } else {
        apply(std::get<QueuedSlice>(request));
      }
    }
  }

  void apply(QueuedSlice& queued) {
    std::optional<Slice> slice = unpack(queued);
    if (!slice || !progress_.admit(*slice)) {
      queued.ack.deliver(
          to_error({Remedy::restart_source, "a slice does not follow on from the last"}));
      return;
    }
    working_ack_ = queued.ack;
    needs_commit_ = std::ranges::any_of(slice->batch->records->ranges, [this](const Range& range) {
      return range.to > position_in(committed_.next, range.input);
    });
    const Batch& batch = *slice->batch;
    if (batch.marks.empty() && std::ranges::all_of(batch.ports, &std::vector<Event*>::empty))
      return finish_slice();
    begin_trip(std::move(slice->batch));
  }

  void begin_trip(std::shared_ptr<Batch> batch) {
    batch->now = progress_.advance_clock(job_.clock());
    send_off(std::move(batch));
  }

  /// A slice that only tells the time, and fires no timer, is no reason to commit.
  void finish_slice() {
    if (needs_commit_) {
      if (uncut_acks_.empty()) self_->send(committer_, HasWork{});
      uncut_acks_.push_back(std::exchange(working_ack_, {}));
    } else {
      working_ack_.deliver(Done{});
    }
  }

  std::optional<Slice> unpack(QueuedSlice& queued) {
    if (auto* local = std::get_if<Slice>(&queued.slice)) return std::move(*local);
    try {
      return decode_slice(std::move(std::get<EncodedSlice>(queued.slice).bytes), job_.plan,
                          fields_);
    } catch (const FormatError&) {
      return std::nullopt;  // From another version of the job, with other ports.
    }
  }

  template <class Cargo>
  void send_off(std::shared_ptr<Cargo> cargo) {
    busy_ = true;
    move_on(Visit<Cargo>{std::move(cargo), steps_});
  }

  void batch_returned(std::shared_ptr<Batch> batch) {
    progress_.account(*batch);
    if (std::exchange(batch->wants_repeat, false)) {
      batch->repeat = true;
      return send_off(std::move(batch));
    }
    uncut_bytes_ += batch->output_bytes;
    needs_commit_ = needs_commit_ || batch->output_bytes > 0;
    if (!batch->timers_are_due) finish_slice();
    if (at_cut_limit()) self_->send(committer_, CommitNow{});
    busy_ = false;
    work();
  }

  void begin_question() {
    questions_.front().content->answer = {.now = progress_.advance_clock(job_.clock())};
    send_off(questions_.front().content);
  }

  void question_returned() {
    Question question = std::move(questions_.front());
    questions_.erase(questions_.begin());
    if (question.content->forget) {
      uncut_questions_.push_back(std::move(question));
      self_->send(committer_, HasWork{});
      self_->send(committer_, CommitNow{});
    } else {
      question.reply();
    }
    busy_ = false;
    work();
  }

  void begin_cut() {
    const Millis now = job_.clock();
    if (!has_work_to_commit() && std::abs(now - last_cut_) < housekeeping_interval) {
      cut_taker_.deliver(CutTaken{});
      return;
    }
    last_cut_ = now;
    progress_.advance_clock(now);
    send_off(progress_.begin_cut());
  }

  void cut_returned(std::shared_ptr<Cut> cut) {
    if (!has_work_to_commit() && cut->state.empty() &&
        std::abs(last_cut_ - last_commit_) < heartbeat_interval) {
      cut.reset();
    } else {
      last_commit_ = last_cut_;
      committing_ = cut->head;
      cut_acks_ = std::exchange(uncut_acks_, {});
      cut_questions_ = std::exchange(uncut_questions_, {});
      uncut_bytes_ = 0;
    }
    cut_taker_.deliver(CutTaken{std::move(cut)});
    busy_ = false;
    work();
  }

  Handle::pointer self_;
  Job& job_;
  CommitterActor committer_;
  size_t local_shards_;
  ShardProgress progress_;
  std::shared_ptr<const Chain> steps_;
  FieldReader fields_;

  std::deque<Request> queue_;
  caf::typed_response_promise<CutTaken> cut_taker_;
  bool busy_ = false;
  size_t uncut_bytes_ = 0;
  Ack working_ack_;  ///< Of the slice whose events or timers are under way.
  bool needs_commit_ = false;
  std::vector<Ack> uncut_acks_;
  std::vector<Ack> cut_acks_;
  std::vector<Question> questions_;
  // Those that forget a key wait for their commit, as acks do.
  std::vector<Question> uncut_questions_;
  std::vector<Question> cut_questions_;
  Head committed_;
  Head committing_;
  Millis last_cut_ = 0;
  Millis last_commit_ = 0;  ///< So the first cut commits, which shows that the restore is over.
};

}  // namespace

ShardActor spawn_shard(caf::actor_system& system, Job& job, std::shared_ptr<Run> run,
                       CommitterActor committer, ShardId shard, const Head& head,
                       size_t local_shards) {
  return system.spawn<Shell<Shard>>(&job, std::move(run), std::move(committer), shard, head,
                                    local_shards);
}

}  // namespace weir
