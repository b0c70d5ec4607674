#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "actors/kafka/client.hpp"

namespace weir::kafka {

/// The group's generation and member id as they stood at an assignment. The broker refuses a
/// transaction that shows an outdated one.
using Token = std::shared_ptr<const rd_kafka_consumer_group_metadata_t>;

struct Assignment {
  std::vector<Input> partitions;
  Token token;
};

/// Holds membership of a consumer group, and reads nothing. Its destructor leaves the group.
class GroupMember {
 public:
  struct Listener {
    std::function<void(Assignment)> assigned;
    std::function<void()> revoked;  ///< The next generation waits for it to return.
  };

  GroupMember(std::string job, const Properties& properties, const std::vector<std::string>& topics,
              Listener listener);
  ~GroupMember();

  /// A change starts a rebalance.
  void subscribe(const std::vector<std::string>& topics);

  /// Calls the listener, and passes on what it throws.
  void poll(int timeout_ms);

 private:
  static void rebalanced(rd_kafka_t* handle, rd_kafka_resp_err_t kind,
                         rd_kafka_topic_partition_list_t* partitions, void* opaque);

  Listener listener_;
  std::exception_ptr thrown_;
  Client client_;
};

}  // namespace weir::kafka
