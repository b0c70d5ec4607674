#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actors/monitor/key_lookup.hpp"
#include "actors/monitor/report.hpp"
#include "actors/monitor/survey.hpp"
#include "actors/monitor/taps.hpp"
#include "actors/monitor/value_counts.hpp"
#include "actors/node.hpp"

namespace weir {

/// Looks at running jobs, on this node and through their gateways on the others. Any thread may
/// use it, and its calls block.
class Inspector {
 public:
  using KafkaJobs = std::map<const Job*, std::weak_ptr<const KafkaJob>>;

  /// `kafka` is empty on files.
  Inspector(const Node& node, const Jobs& jobs, const Plan& plan, const KafkaJobs& kafka);

  const Jobs& jobs() const { return jobs_; }
  /// As other nodes know this one.
  const std::string& address() const { return address_; }
  /// Whether every job is at work here.
  bool is_ready() const;

  static Report own_report(const Job& stage);
  static ValueCounts::ByPort value_counts(const Job& stage);
  /// By address. A node that does not answer is in the state "unreachable".
  std::map<std::string, Report> reports(const Job& stage);
  /// None on files, and while Kafka does not answer.
  std::optional<Positions> input_ends(const Job& stage);

  /// What the tap has caught, on every node that answers.
  std::vector<std::string> drain(const std::string& job, const Tap& tap);
  /// Throws Failure if the key's shard is not running.
  KeyVerdict look_up(const KeyRequest& request);

 private:
  Survey::Members peers(const Job& stage);
  KeyAnswer ask_shard(const Job& stage, ShardId shard, const KeyQuestion& question);

  const Node& node_;
  const Jobs& jobs_;
  std::string address_;
  std::map<const Job*, Survey> surveys_;
};

}  // namespace weir
