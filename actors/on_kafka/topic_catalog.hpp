#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "actors/on_kafka/kafka_job.hpp"
#include "actors/steps/topics.hpp"

namespace weir {

/// The topics that a job may write to, and what each accepts.
class TopicCatalog final : public Topics {
 public:
  explicit TopicCatalog(const KafkaJob& kafka);

  std::shared_ptr<const Target> find(const std::string& name, bool create) override;
  bool is_denied(const std::string& name) const override;
  bool is_full() const override;
  bool is_input(const std::string& name) const override;

  /// After a commit was refused: if topics that events named are the cause, notes them, and throws
  /// a Failure that only restarts the run. If a fixed topic is, halts with its name.
  void blame_denied_targets(const Cuts& cuts) const;

  /// Reads everything again, unless that was done lately.
  void keep_fresh();

  size_t smallest_limit() const;

 private:
  using Targets = std::map<std::string, std::shared_ptr<const Target>>;

  std::shared_ptr<const Target> known(const std::string& name) const;
  void require_fixed_to_be_writable() const;
  bool was_denied(const std::string& name) const;
  bool is_fixed(const std::string& name) const;
  bool may_write(const std::string& name) const;
  bool try_to_create(const std::string& name);
  void load(Targets kept);

  const KafkaJob& kafka_;
  std::vector<std::string> inputs_;
  std::vector<std::string> fixed_;

  mutable std::mutex targets_mutex_;
  Targets targets_;

  /// Held while the cluster is asked, so that known topics are served meanwhile.
  mutable std::mutex loading_mutex_;
  Millis listed_at_ = 0;
  Millis described_at_ = 0;
  std::set<std::string> refused_;  ///< Could not be created since then.
  /// For topics that were not listed since then: whether that may be for want of an ACL.
  std::map<std::string, bool> is_hidden_;
};

/// What a topic with these settings accepts.
Target describe_target(const std::string& topic, int32_t partitions, const Properties& config);

}  // namespace weir
