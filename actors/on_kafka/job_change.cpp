#include "actors/on_kafka/job_change.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include <fmt/ranges.h>

#include "actors/heads.hpp"
#include "actors/on_kafka/changelog_reader.hpp"
#include "actors/on_kafka/changelog_tails.hpp"
#include "actors/on_kafka/sole_owner.hpp"
#include "actors/on_kafka/tags.hpp"
#include "actors/on_kafka/topic_catalog.hpp"
#include "messages/replay.hpp"
#include "state/changelog.hpp"

namespace weir {
namespace {

constexpr size_t tombstones_per_transaction = 50'000;

/// Works out the new heads, and an account of them.
class Proposal {
 public:
  Proposal(const KafkaJob& kafka, const JobChange& change, std::vector<Head> heads)
      : kafka_(kafka), plan_(kafka.plan()), change_(change), heads_(std::move(heads)) {
    const bool is_new = heads_.empty();
    if (is_new) {
      heads_.assign(plan_.shards, first_head(plan_));
      say("the changelog is empty, so the job starts with no state");
    } else {
      check_state();
      check_positions();
      for (Head& head : heads_) head = upgraded_head(head, plan_, change.drop_state);
    }
    const std::vector<Head> before = heads_;
    move_positions(/*may_have_run=*/!is_new || change.is_reset);
    if (plan_.stage.empty() && !is_new) place_replays(before);
  }

  const std::vector<Head>& heads() const { return heads_; }
  const std::string& account() const { return account_; }

 private:
  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) {
    account_ += fmt::format("  {}\n", fmt::format(format, std::forward<Args>(args)...));
  }

  void check_state() {
    Head kept = heads_.front();
    for (const std::string& step : change_.drop_state) {
      if (kept.keyed_steps.erase(step) == 0) {
        throw Failure(Remedy::refuse, "--drop-state: no state is stored for a step {:?}", step);
      }
      say("all state of step {} is dropped", step);
    }
    require_usable_state(kept, plan_);
    for (const auto& [step, state] : kept.keyed_steps) say("step {} keeps its state", step);
  }

  void check_positions() {
    if (heads_.front().plan_hash == plan_.hash)
      return say("the inputs and the route stay as they are");
    say("the job takes this config's inputs and route");
    if (change_.to || positions_agree(heads_)) return;
    std::vector<std::string> ranges;
    for (const auto& [input, highest] : highest_positions(heads_)) {
      const int64_t lowest = lowest_position(heads_, input).offset;
      if (lowest == highest.offset) continue;
      ranges.push_back(fmt::format("{}/{} offsets {} to {}", input.topic, input.partition, lowest,
                                   highest.offset - 1));
    }
    const auto risk =
        fmt::format("records in {} may be applied twice or never", fmt::join(ranges, ", "));
    if (!change_.force) {
      throw Failure(Remedy::refuse,
                    "shards stand at different positions, so {}; first run the old config with "
                    "`weir run --drain`, or accept that with --force",
                    risk);
    }
    say("{}", risk);
  }

  void move_positions(bool may_have_run) {
    const auto topics = kafka_.input_topics(kafka_.admin().metadata());
    std::set<std::string> known;
    for (Head& head : heads_) {
      std::erase_if(head.next, [&](const auto& entry) {
        return !std::ranges::binary_search(topics, entry.first.topic);
      });
      for (const auto& [input, position] : head.next) known.insert(input.topic);
    }
    std::vector<Input> moved = kafka_.inputs();
    std::erase_if(moved, [&](const Input& input) {
      return !change_.to && known.contains(input.topic) && !feeds_an_empty_table(input);
    });
    Positions targets =
        change_.to ? chosen_positions(moved) : start_positions(kafka_, moved, may_have_run);
    rewind_tables(kafka_, targets);
    if (targets.empty()) say("every input carries on where it stopped");

    for (const auto& [input, target] : targets) {
      if (is_replay(input)) continue;
      const std::string before =
          known.contains(input.topic)
              ? fmt::format(" (now {})", lowest_position(heads_, input).offset)
              : "";
      say("{}/{} goes on at offset {}{}{}", input.topic, input.partition, target.offset, before,
          plan_.is_table(input) ? ", since a table is read whole" : "");
    }
    for (Head& head : heads_) {
      if (change_.to) {
        head.next.clear();
        head.event_times.clear();  // Or all that is read again would be late.
      }
      for (const auto& [input, target] : targets) head.next[input] = target;
    }
  }

  /// That of a join which is new, or whose state is dropped.
  bool feeds_an_empty_table(const Input& input) const {
    const Head& head = heads_.front();
    return std::ranges::any_of(plan_.steps, [&](const Step& step) {
      const auto is_its_table = [&](size_t source) {
        return plan_.steps[source].feeds_table && plan_.steps[source].reads(input);
      };
      const auto* spec = std::get_if<OperatorSpec>(&step.spec);
      return spec != nullptr && spec->waiting_counter && step.holds_state() &&
             head.keyed_steps.at(step.name).epoch == head.job.version &&
             std::ranges::any_of(step.keying.sources, is_its_table);
    });
  }

  /// Replayed records are read once, and none is passed over but by a reset to the end.
  void place_replays(const std::vector<Head>& before) {
    const Input replays{plan_.replay_topic()};
    const Position first = positions_at({replays}, kafka::Admin::earliest).at(replays);
    const Position end = positions_at({replays}, kafka::Admin::latest).at(replays);
    for (size_t shard = 0; shard < heads_.size(); ++shard) {
      const Position was = position_in(before[shard].next, replays);
      heads_[shard].next[replays] = change_.to == kafka::Admin::latest ? end
                                    : was < first || was > end         ? first
                                                                       : was;
    }
  }

  Positions chosen_positions(const std::vector<Input>& inputs) const {
    Positions positions = positions_at(inputs, *change_.to);
    if (!change_.to_group.empty()) take_group_offsets(inputs, positions);
    return positions;
  }

  void take_group_offsets(const std::vector<Input>& inputs, Positions& positions) const {
    Properties properties = kafka_.member_properties();
    properties["group.id"] = change_.to_group;
    const kafka::Group group(plan_.label(), properties);
    if (change_.to_group != plan_.group_id && !group.describe().members.empty())
      throw Failure(Remedy::refuse, "group {:?} is still reading; stop it first", change_.to_group);
    const kafka::GroupOffsets offsets = group.offsets(inputs);
    if (offsets.empty()) {
      throw Failure(Remedy::refuse, "group {:?} has no offset in any of the job's inputs",
                    change_.to_group);
    }
    for (const auto& [input, committed] : offsets) positions[input].offset = committed.offset;
  }

  Positions positions_at(const std::vector<Input>& inputs, int64_t time) const {
    const Positions ends = kafka_.admin().offsets_at(inputs, kafka::Admin::latest);
    Positions positions = kafka_.admin().offsets_at(inputs, time);
    for (auto& [input, position] : positions) {
      if (position.offset < 0) position = ends.at(input);
    }
    return positions;
  }

  const KafkaJob& kafka_;
  const JobPlan& plan_;
  const JobChange& change_;
  std::vector<Head> heads_;
  std::string account_;
};

std::vector<Head> read_heads(const KafkaJob& kafka, const Claim& claim) {
  std::vector<Head> heads;
  for (const auto& [shard, tail] : read_tails(kafka, claim.offsets)) {
    if (tail.head) heads.push_back(*tail.head);
  }
  if (!heads.empty() && heads.size() != kafka.plan().shards) {
    throw Failure(Remedy::halt,
                  "part of changelog {} is lost; delete it, then run `weir reset CONFIG`",
                  kafka.plan().changelog_topic);
  }
  return heads;
}

/// Deletes every record whose step and epoch the head does not list, so it also finishes the work
/// of an earlier call that was cut short.
void delete_dropped_state(const KafkaJob& kafka, Transactions& transactions, ShardId shard,
                          int64_t last_offset, const Head& head) {
  std::set<std::string> keys;
  ChangelogReader(kafka, {{shard, ChangelogReader::from_beginning}})
      .read_to({{shard, last_offset}}, [&](const auto& entry) {
        const auto space = space_of(entry.key);
        if (!space) return;
        const auto kept = head.keyed_steps.find(space->step);
        if (kept != head.keyed_steps.end() && kept->second.epoch == space->epoch) return;
        is_null(entry.value) ? void(keys.erase(std::string(entry.key)))
                             : void(keys.emplace(entry.key));
      });
  while (!keys.empty()) {
    auto cut = std::make_shared<Cut>(Cut{.shard = shard, .head = head});
    while (!keys.empty() && cut->state.logged.size() < tombstones_per_transaction) {
      cut->state.logged.push_back({std::move(keys.extract(keys.begin()).value())});
    }
    transactions.commit({cut}, {});
  }
}

}  // namespace

void change_job(KafkaJob& kafka, const JobChange& change,
                const std::function<void(const std::string&)>& confirm) {
  kafka.prepare_own_topics();
  const SoleOwner owner(kafka);
  const Cancellation never;
  const std::string& changelog = kafka.plan().changelog_topic;
  const Target target =
      describe_target(changelog, 1, kafka.admin().topic_configs({changelog}).at(changelog));
  Transactions transactions(kafka, owner.assignment().token, target.max_bytes, never);
  std::vector<ShardId> shards(kafka.plan().shards);
  std::iota(shards.begin(), shards.end(), 0);
  const Claim claim = transactions.claim(shards);

  const Proposal proposal(kafka, change, read_heads(kafka, claim));
  confirm(proposal.account());
  const std::vector<Head>& heads = proposal.heads();
  Positions lowest = highest_positions(heads);
  for (auto& [input, position] : lowest) position = lowest_position(heads, input);
  transactions.commit(cuts_of_heads(heads), tagged(lowest, heads.front().job.id));

  if (change.drop_state.empty()) return;
  for (const auto& [shard, offset] : claim.offsets) {
    delete_dropped_state(kafka, transactions, shard, offset, heads[shard]);
  }
}

}  // namespace weir
