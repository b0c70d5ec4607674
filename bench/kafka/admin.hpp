#pragma once

#include <string>

#include "bench/kafka/client.hpp"

namespace weir::bench {

/// Changes and inspects a broker. A new topic or partition is ready when its call returns.
class Admin {
 public:
  explicit Admin(const std::string& brokers);

  void create_topic(const std::string& topic, int partitions = 1, const Settings& configs = {});
  void grow_topic(const std::string& topic, int partitions);
  /// Settings that are left out go back to their defaults.
  void configure_topic(const std::string& topic, const Settings& configs);
  /// Does nothing if the topic is missing.
  void delete_topic(const std::string& topic);

  /// From soon after it returns, everyone may do all but this with the topic.
  void deny(const std::string& topic, rd_kafka_AclOperation_t operation);

  /// 0 if the topic is missing.
  int partition_count(const std::string& topic);
  /// Past everything written, committed or not.
  Offsets end_offsets(const std::string& topic);
  /// Whether the partition holds no record, as when all have expired.
  bool is_empty(const std::string& topic, int partition);
  bool has_open_transaction(const std::string& topic);

  /// As when its offsets expire. The group must have no members.
  void delete_group(const std::string& group);
  int member_count(const std::string& group);
  /// Whether the group is known to have this many members, and no rebalance is under way.
  bool is_stable(const std::string& group, int members);
  /// 0 stands for none too. With read_committed, it waits for transactions that hold them.
  Offsets group_offsets(const std::string& group, const std::string& topic,
                        const std::string& isolation = "read_committed");
  /// As an operator's tool would. The group must have no members.
  void set_group_offsets(const std::string& group, const std::string& topic,
                         const Offsets& offsets);

 private:
  struct Group {
    std::string state;
    int members = 0;
  };

  Group describe(const std::string& group);
  Client make_consumer(const std::string& group, const std::string& isolation) const;
  Offsets high_watermarks(const Client& client, const std::string& topic);
  void await_partitions(const std::string& topic, int partitions);

  std::string brokers_;
  Client uncommitted_;
  Client committed_;
  Queue replies_;
};

}  // namespace weir::bench
