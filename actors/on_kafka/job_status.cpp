#include "actors/on_kafka/job_status.hpp"

#include <algorithm>
#include <thread>

#include "actors/heads.hpp"
#include "actors/on_kafka/changelog_tails.hpp"

namespace weir {
namespace {

/// Beyond the commit interval.
constexpr Millis stall_time = 10'000;
constexpr Millis second_look = 1'500;

class StatusReader {
 public:
  explicit StatusReader(const KafkaJob& kafka)
      : kafka_(kafka), plan_(kafka.plan()), committed_(plan_.label(), kafka.reader_properties()) {}

  JobStatus read() {
    const auto inputs = kafka_.inputs();
    ends_ = committed_.offsets_at(inputs, kafka::Admin::latest);
    starts_ = committed_.offsets_at(inputs, kafka::Admin::earliest);
    JobStatus status = look();
    if (status.nodes.empty()) require_access_to_group();
    if (status.state != "stalled" && (undecided_.empty() || status.nodes.empty())) return status;
    // A job that has just been sent a record, or is committing, looks the same, but not for long.
    std::this_thread::sleep_for(std::chrono::milliseconds(second_look));
    return look();
  }

 private:
  /// A group that an ACL hides looks empty. No transaction holds the offset that this asks for.
  void require_access_to_group() const try {
    kafka_.group().offsets({{plan_.changelog_topic, INT32_MAX}});
  } catch (const Failure& failure) {
    if (failure.remedy() == Remedy::halt) throw;
  }

  JobStatus look() {
    const auto group = kafka_.group().describe();
    auto tails = read_changelog();
    JobStatus status{.shards{std::max<size_t>(tails.size(), plan_.shards), {.state = "unowned"}}};
    add_nodes(group, status);

    std::vector<Head> heads;
    for (ShardId id = 0; id < status.shards.size(); ++id) {
      heads.push_back(tails[id].head.value_or(Head{.next = starts_}));
      JobStatus::Shard& shard = status.shards[id];
      shard.lag = lag({heads.back()});
      if (shard.owner.empty()) continue;
      const bool is_still =
          kafka_.job().clock() - tails[id].moved_at > stall_time + plan_.commit_interval;
      shard.state = !tails[id].head || tails[id].ends_in_claim ? "restoring"
                    : is_still && shard.lag > 0                ? "stalled"
                                                               : "ok";
    }
    status.lag = lag(heads);

    const auto any = [&](std::string_view state) {
      return std::ranges::count(status.shards, state, &JobStatus::Shard::state) > 0;
    };
    status.state = group.members.empty() ? "stopped"
                   : !group.stable       ? "rebalancing"
                   : any("restoring")    ? "restoring"
                   : any("stalled")      ? "stalled"
                                         : "running";
    // One shard holds up all, so blame only those that are furthest behind, and none in a restore.
    const int64_t worst = std::ranges::max(status.shards, {}, &JobStatus::Shard::lag).lag;
    for (JobStatus::Shard& shard : status.shards) {
      if (shard.state == "stalled" && (shard.lag < worst || status.state != "stalled"))
        shard.state = "ok";
    }
    return status;
  }

  void add_nodes(const kafka::GroupDescription& group, JobStatus& status) const {
    for (const auto& member : group.members) {
      JobStatus::Node& node = status.nodes.emplace_back(KafkaJob::address_of(member));
      if (!group.stable) continue;
      std::tie(node.shards, node.inputs) = kafka_.shards_and_inputs(member.partitions);
      for (const ShardId shard : node.shards) status.shards.at(shard).owner = node.address;
    }
    std::ranges::sort(status.nodes, {}, &JobStatus::Node::address);
  }

  std::map<ShardId, ChangelogTail> read_changelog() {
    std::vector<Input> partitions;
    const int32_t count = kafka_.admin().metadata().partitions[plan_.changelog_topic];
    for (int32_t partition = 0; partition < count; ++partition)
      partitions.push_back({plan_.changelog_topic, partition});
    ChangelogOffsets last;
    const Positions written = kafka_.admin().offsets_at(partitions, kafka::Admin::latest);
    const ChangelogOffsets undecided_before = std::exchange(undecided_, {});
    for (const auto& [input, end] : committed_.offsets_at(partitions, kafka::Admin::latest)) {
      const auto shard = static_cast<ShardId>(input.partition);
      last[shard] = end.offset - 1;
      if (end < written.at(input)) undecided_[shard] = end.offset;
    }
    auto tails = read_tails(kafka_, last);
    // A new owner's claim lies hidden behind the transaction that a dead one left open.
    for (const auto& [shard, offset] : undecided_before) {
      if (undecided_.contains(shard) && undecided_[shard] == offset)
        tails[shard].ends_in_claim = true;
    }
    return tails;
  }

  int64_t lag(const std::vector<Head>& heads) const {
    int64_t sum = 0;
    for (const auto& [input, end] : ends_)
      sum += std::max<int64_t>(end.offset - lowest_position(heads, input).offset, 0);
    return sum;
  }

  const KafkaJob& kafka_;
  const JobPlan& plan_;
  kafka::Admin committed_;  ///< Its ends stop at open transactions, as readers do.
  Positions starts_;
  Positions ends_;
  ChangelogOffsets undecided_;  ///< Where open transactions began, at the last look.
};

}  // namespace

JobStatus read_status(const KafkaJob& kafka) {
  return StatusReader(kafka).read();
}

}  // namespace weir
