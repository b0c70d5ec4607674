#include "actors/on_files/file_run.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include <fmt/ranges.h>

#include "actors/heads.hpp"
#include "actors/on_files/file_reader.hpp"
#include "actors/on_files/output_files.hpp"
#include "config/topic_pattern.hpp"
#include "state/seen_keys.hpp"

namespace weir {
namespace {

namespace fs = std::filesystem;

/// A job's files and its store.
struct FileJob final : Topics {
  FileJob(Job& job, const fs::path& node_state_dir, FileOptions options)
      : plan(job.plan),
        inputs(std::move(options.inputs)),
        state_dir(store_path(node_state_dir, plan.label(), StoreKind::files)),
        spool_dir(node_state_dir / plan.name / "spools"),
        state(state_dir, job.store_options(true)),
        output(options.output_dir, state, state_dir) {
    if (!plan.links_out.empty()) fs::create_directories(spool_dir);
    named.insert(plan.dead_letter_topic);
    for (const std::string& topic : plan.fixed_output_topics()) named.insert(topic);
    std::vector<fs::path> written;
    for (const std::string& topic : named) written.push_back(file_of(topic));
    for (const Step& step : plan.steps) {
      if (const auto* sink = std::get_if<SinkSpec>(&step.spec)) written.push_back(sink->file);
    }
    for (const fs::path& file : written) {
      if (reads(file))
        throw Failure(Remedy::refuse, "{} is both an input and an output", file.string());
    }
  }

  std::shared_ptr<const Target> find(const std::string& name, bool /*create*/) override {
    const std::scoped_lock lock(named_mutex);
    if (named.size() >= max_target_topics && !named.contains(name)) return nullptr;
    named.insert(name);
    return std::make_shared<Target>(Target{.topic = name, .file = file_of(name)});
  }

  bool is_full() const override {
    const std::scoped_lock lock(named_mutex);
    return named.size() >= max_target_topics;
  }

  std::shared_ptr<const Target> link(const std::string& topic, ShardId shard) override {
    return std::make_shared<Target>(Target{.topic = topic, .file = spool_of(topic, shard)});
  }

  fs::path spool_of(const std::string& topic, ShardId shard) const {
    return fs::weakly_canonical(spool_dir / fmt::format("{}.{}", topic, shard));
  }

  /// What earlier stages, which have ended by now, left for this one. Each is a source of its own.
  std::vector<Input> spools() const {
    std::vector<Input> found;
    for (const Link& link : plan.links_in) {
      for (ShardId shard = 0; shard < plan.shards; ++shard) {
        const fs::path file = spool_of(link.topic, shard);
        if (fs::exists(file))
          found.push_back({link.topic, static_cast<int32_t>(shard), file, file.filename()});
      }
    }
    return found;
  }

  bool is_input(const std::string& name) const override {
    return std::ranges::binary_search(input_topics, name) || matches_a_pattern(plan, name) ||
           reads(file_of(name));
  }

  fs::path file_of(const std::string& topic) const { return output.path() / (topic + ".jsonl"); }

  bool reads(const fs::path& file) const {
    std::error_code absent;
    return fs::exists(file, absent) && std::ranges::any_of(inputs, [&](const Input& input) {
             return fs::equivalent(input.file, file, absent);
           });
  }

  const JobPlan& plan;
  std::vector<std::string> input_topics = plan.source_topics();
  std::vector<Input> inputs;
  fs::path state_dir;
  fs::path spool_dir;
  LocalState state;
  OutputDirectory output;
  mutable std::mutex named_mutex;
  std::set<std::string> named;  ///< The topics that this run has had a target for.
};

class FileRun final : public Run {
 public:
  explicit FileRun(FileJob& job) : job_(job) {}

  std::map<ShardId, Head> recover() override {
    std::vector<Head> heads;
    for (const auto& [shard, head] : stored_heads()) heads.push_back(head);
    if (heads.empty()) {
      job_.output.commit(cuts_of_heads({job_.plan.shards, first_head(job_.plan)}));
    } else if (refuse_unsafe_change(heads); heads.front().plan_hash != job_.plan.hash) {
      for (Head& head : heads) head = upgraded_head(head, job_.plan, {});
      job_.output.commit(cuts_of_heads(heads));
    }
    for (const ShardId shard : state().shards()) store_missing_indexes(state(), shard);
    return stored_heads();
  }

  void commit(const Cuts& cuts, const Positions& /*settled*/) override {
    if (!cuts.empty()) job_.output.commit(cuts);
  }

  std::unique_ptr<Reader> open_reader(const std::vector<Head>& heads) override {
    inputs_ = job_.plan.links_in.empty() ? job_.inputs : job_.spools();
    return read_files(job_.plan, inputs_, heads, reached_end_);
  }

  void all_committed() override {
    if (!reached_end_ || job_.plan.links_in.empty()) return;
    for (const Input& spool : inputs_) fs::remove(spool.file);
  }

  Topics& topics() override { return job_; }
  LocalState& state() override { return job_.state; }

 private:
  /// With one node and every head at hand, any other change needs no separate upgrade.
  void refuse_unsafe_change(const std::vector<Head>& heads) const {
    const auto refuse = [this](const std::string& why) {
      throw Failure(Remedy::refuse,
                    "{}, or start afresh with another --state-dir or by deleting {}", why,
                    job_.state_dir.string());
    };
    const Head& head = heads.front();
    if (head.shards != job_.plan.shards) {
      refuse(fmt::format("the job's state has {} shards; set shards back", head.shards));
    }
    if (const auto orphans = orphaned_steps(head, job_.plan); !orphans.empty()) {
      refuse(
          fmt::format("state is stored for step {}, which this config renames, removes or "
                      "gives another key; undo that",
                      fmt::join(orphans, ", ")));
    }
    if (head.plan_hash != job_.plan.hash && !positions_agree(heads)) {
      refuse(
          "the last run was interrupted, and the job's steps have changed since; let the old "
          "config finish its input");
    }
  }

  std::map<ShardId, Head> stored_heads() const {
    std::map<ShardId, Head> heads;
    for (const ShardId shard : job_.state.shards())
      heads[shard] = job_.state.stored(shard)->head.value();
    return heads;
  }

  FileJob& job_;
  std::vector<Input> inputs_;
  std::atomic<bool> reached_end_ = false;
};

class FileTerm final : public Term {
 public:
  explicit FileTerm(FileJob& job) : job_(job) {}

  std::unique_ptr<Run> new_run() override { return std::make_unique<FileRun>(job_); }
  bool can_retry() const override { return false; }

 private:
  FileJob& job_;
};

class SoleMembership final : public Membership {
 public:
  SoleMembership(Job& job, const Plan& plan, FileOptions options)
      : job_(job, plan.node.state_dir, std::move(options)) {}

  bool poll() override {
    assigned(std::make_shared<FileTerm>(job_));
    return false;
  }

 private:
  FileJob job_;
};

}  // namespace

std::shared_ptr<Membership> start_on_files(Job& job, const Plan& plan, FileOptions options) try {
  return std::make_shared<SoleMembership>(job, plan, std::move(options));
} catch (const StateDamaged& damage) {
  throw beyond_repair(damage);
}

}  // namespace weir
