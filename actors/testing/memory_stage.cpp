#include "actors/testing/memory_stage.hpp"

#include "actors/heads.hpp"

namespace weir::testing {
namespace {

/// Only a stage that is stopped because another has halted ever waits this long.
constexpr auto idle_wait = std::chrono::milliseconds(20);

}  // namespace

class MemoryStage::StageReader final : public Reader {
 public:
  explicit StageReader(MemoryStage& stage) : stage_(stage) {}

  std::shared_ptr<Records> read() override { return stage_.next_batch(); }

 private:
  MemoryStage& stage_;
};

class MemoryStage::StageRun final : public Run {
 public:
  explicit StageRun(MemoryStage& stage) : stage_(stage) {}

  std::map<ShardId, Head> recover() override {
    std::map<ShardId, Head> heads;
    for (ShardId shard = 0; const Head& head : stage_.stored_heads()) heads[shard++] = head;
    return heads;
  }
  void commit(const Cuts& cuts, const Positions& /*settled*/) override { stage_.commit(cuts); }
  std::unique_ptr<Reader> open_reader(const std::vector<Head>& /*heads*/) override {
    return std::make_unique<StageReader>(stage_);
  }
  Topics& topics() override { return stage_.topics_; }
  LocalState& state() override { return stage_.state_; }

 private:
  MemoryStage& stage_;
};

class MemoryStage::StageTerm final : public Term {
 public:
  explicit StageTerm(MemoryStage& stage) : stage_(stage) {}

  std::unique_ptr<Run> new_run() override { return std::make_unique<StageRun>(stage_); }
  bool can_retry() const override { return false; }

 private:
  MemoryStage& stage_;
};

class MemoryStage::StageMembership final : public Membership {
 public:
  explicit StageMembership(MemoryStage& stage) : stage_(stage) {}

  bool poll() override {
    assigned(std::make_shared<StageTerm>(stage_));
    return false;
  }

 private:
  MemoryStage& stage_;
};

MemoryStage::MemoryStage(Job& job, MemoryTopics& topics, const std::filesystem::path& state_dir,
                         const std::function<void(Head&)>& edit_head)
    : job_(job),
      topics_(topics),
      state_(state_dir / job.plan.label(), job.store_options(false)),
      fed_batches_(job.acked_batches) {
  for (const Input& input : topics.inputs_of(job.plan)) next_[input] = {};
  if (state_.shards().empty()) {
    Head head = first_head(job.plan);
    head.next = next_;
    store(cuts_of_heads({job.plan.shards, head}));
  }
  std::vector<Head> heads = stored_heads();
  if (edit_head) {
    std::ranges::for_each(heads, edit_head);
    store(cuts_of_heads(heads));
  }
  for (auto& [input, position] : next_) position = lowest_position(heads, input);
}

std::shared_ptr<Membership> MemoryStage::membership() {
  return std::make_shared<StageMembership>(*this);
}

std::vector<Head> MemoryStage::stored_heads() const {
  std::vector<Head> heads;
  for (ShardId shard = 0; shard < job_.plan.shards; ++shard)
    heads.push_back(state_.stored(shard).value().head.value());
  return heads;
}

void MemoryStage::feed(size_t batch_size) {
  auto batches = topics_.read(next_, batch_size);
  fed_batches_ += batches.size();
  const std::scoped_lock lock(mutex_);
  std::ranges::move(batches, std::back_inserter(unread_));
  changed_.notify_all();
}

void MemoryStage::kill() {
  const std::scoped_lock lock(mutex_);
  killed_ = true;
  changed_.notify_all();
}

void MemoryStage::kill_in_commit(ShardId survivors) {
  const std::scoped_lock lock(mutex_);
  survivors_ = survivors;
}

void MemoryStage::halt_if_killed() const {
  if (killed_) throw Failure(Remedy::halt, "the test crashed it");
}

std::shared_ptr<Records> MemoryStage::next_batch() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, idle_wait, [this] { return killed_ || !unread_.empty(); });
  halt_if_killed();
  if (unread_.empty()) return std::make_shared<Records>();
  auto records = std::move(unread_.front());
  unread_.pop_front();
  return records;
}

void MemoryStage::commit(const Cuts& cuts) {
  const std::scoped_lock lock(mutex_);
  halt_if_killed();
  const auto has_new_input = [this](const auto& cut) {
    return cut->head.next != state_.stored(cut->shard)->head->next;
  };
  Cuts completed = cuts;
  if (survivors_ && std::ranges::any_of(cuts, has_new_input)) {
    std::erase_if(completed, [this](const auto& cut) { return cut->shard >= *survivors_; });
    killed_ = true;
    changed_.notify_all();
  }
  store(completed);
  halt_if_killed();
}

void MemoryStage::store(const Cuts& cuts) {
  std::vector<ShardWrite> writes;
  for (const auto& cut : cuts) {
    topics_.commit(*cut);
    writes.push_back({cut->shard, std::move(cut->state), {.head = cut->head}});
  }
  if (!writes.empty()) state_.write(writes);
}

}  // namespace weir::testing
