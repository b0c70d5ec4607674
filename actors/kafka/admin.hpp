#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "actors/kafka/client.hpp"

namespace weir::kafka {

struct ClusterMetadata {
  int brokers = 0;
  std::map<std::string, int32_t> partitions;  ///< Of each topic.

  /// Throws Failure if a topic does not exist.
  std::vector<Input> partitions_of(const std::vector<std::string>& topics) const;
};

struct NewTopic {
  static constexpr int32_t brokers_choice = -1;

  int32_t partitions = brokers_choice;
  Properties config;
};

/// Questions to the cluster. Any thread may ask; each call blocks, and throws Failure. Until
/// a broker has answered, one that refuses the client's settings halts.
class Admin {
 public:
  /// For offsets_at().
  static constexpr int64_t earliest = RD_KAFKA_OFFSET_BEGINNING;
  static constexpr int64_t latest = RD_KAFKA_OFFSET_END;

  Admin(std::string job, const Properties& properties);

  /// Leaves out topics that may not be described.
  ClusterMetadata metadata() const;

  /// Whether the topic's settings may not be read. The broker says so even if it does not exist.
  bool is_closed(const std::string& topic) const;

  /// Topics that do not exist are left out. With `denied`, so are those whose settings may not be
  /// read, which are added to it.
  std::map<std::string, Properties> topic_configs(const std::vector<std::string>& topics,
                                                  std::set<std::string>* denied = nullptr) const;

  /// Does nothing if the topic exists. With `only_ask`, it only fails if it would.
  void create_topic(const std::string& topic, const NewTopic& layout, int replication_factor,
                    bool only_ask) const;

  /// The first offset at or after `time` in each partition, or -1 if there is none.
  /// `latest` gives the log's real end, past any open transaction.
  Positions offsets_at(const std::vector<Input>& inputs, int64_t time) const;

 private:
  using Event = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;

  void connect() const;
  template <class Send>
  Event request(rd_kafka_admin_op_t operation, std::string_view doing, Send send) const;

  Client client_;
  mutable std::atomic<bool> has_connected_ = false;
};

}  // namespace weir::kafka
