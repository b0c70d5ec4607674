#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include <librdkafka/rdkafka.h>

#include "actors/kafka/connection_trouble.hpp"
#include "config/plan.hpp"
#include "messages/failure.hpp"
#include "messages/position.hpp"

namespace weir::kafka {

template <auto Destroy>
struct Destroyer {
  template <class T>
  void operator()(T* object) const {
    Destroy(object);
  }
};

/// A librdkafka object with its destroy function.
template <class T, auto Destroy>
using Owned = std::unique_ptr<T, Destroyer<Destroy>>;

using TopicHandle = Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>;
using Metadata = Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;
using Message = Owned<rd_kafka_message_t, rd_kafka_message_destroy>;
using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

/// How long one request may block, and so how long a cancelled run may take to notice.
inline constexpr int request_timeout_ms = 5'000;

struct GroupOffset {
  int64_t offset = 0;
  std::string metadata;
};
using GroupOffsets = std::map<Input, GroupOffset>;

PartitionList to_list(const GroupOffsets& offsets);
PartitionList to_list(const std::vector<Input>& inputs, int64_t offset);
GroupOffsets from_list(const rd_kafka_topic_partition_list_t& list);

/// What librdkafka has against a setting, if anything.
std::optional<std::string> check_property(const std::string& name, const std::string& value);

/// One librdkafka instance, logging under a job's name.
class Client {
 public:
  /// `owner` comes back to callbacks, which `install` sets, through owner_of().
  Client(rd_kafka_type_t type, std::string job, const Properties& properties, void* owner = nullptr,
         const std::function<void(rd_kafka_conf_t*)>& install = {});
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  rd_kafka_t* get() const { return handle_.get(); }

  /// Returns once a broker has answered. If the settings are why none does, the Failure halts, so
  /// this is for a command's start: later, a refused login is an outage like any other.
  void await_connection() const;

  /// Of one topic, or with null of all.
  Metadata metadata(rd_kafka_topic_t* topic) const;

  /// Also fetches the topic's metadata, which librdkafka might otherwise put off for a second.
  TopicHandle open_topic(const std::string& name) const;

  template <class Owner>
  static Owner& owner_of(void* opaque) {
    return *static_cast<Owner*>(static_cast<Client*>(opaque)->owner_);
  }

  /// The Failure that an error amounts to. `doing` completes "cannot ...".
  Failure failure(rd_kafka_resp_err_t code, std::string_view doing,
                  const char* detail = nullptr) const;

  void check(rd_kafka_resp_err_t code, std::string_view doing) const {
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) throw failure(code, doing);
  }

  void check_each(const rd_kafka_topic_partition_list_t& list, std::string_view doing) const;

 private:
  static void log(const rd_kafka_t* handle, int level, const char* facility, const char* text);
  static void renew_token(rd_kafka_t* handle, const char* unused, void* opaque);

  void set_token(rd_kafka_t* handle) const;
  rd_kafka_resp_err_t ask_any_broker(int timeout_ms) const;
  ConnectionTrouble worst_trouble() const;
  bool port_differs_on_tls() const;

  std::string job_;
  void* owner_;
  Security security_;
  std::string servers_;
  std::string token_command_;
  bool is_quiet_;
  mutable std::mutex mutex_;
  std::string last_connection_error_;
  ConnectionTrouble worst_trouble_;
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;
};

}  // namespace weir::kafka
