#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// A blocking Kafka client for benchmarks and tests. Every failure throws std::runtime_error.

namespace weir::bench {

inline constexpr int request_timeout_ms = 60'000;

using Settings = std::map<std::string, std::string>;

/// One offset for each partition of a topic.
using Offsets = std::vector<int64_t>;

template <auto Destroy>
struct Destroyer {
  void operator()(auto* object) const { Destroy(object); }
};

template <class T, auto Destroy>
using Owned = std::unique_ptr<T, Destroyer<Destroy>>;

using Config = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using Client = Owned<rd_kafka_t, rd_kafka_destroy>;
using Topic = Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>;
using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

void check(rd_kafka_resp_err_t error, std::string_view action);
/// Takes ownership of the error.
void check(rd_kafka_error_t* error, std::string_view action);

Config make_config(const std::string& brokers, const Settings& settings);
Client make_client(rd_kafka_type_t type, Config config);
/// Also looks up its leaders, or the first read or write could wait for up to a second.
Topic open_topic(const Client& client, const std::string& name);
PartitionList make_partition_list(const std::string& topic, const Offsets& offsets);

}  // namespace weir::bench
