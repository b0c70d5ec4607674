#pragma once

#include <map>
#include <optional>
#include <string>

namespace weir {

using Properties = std::map<std::string, std::string>;

struct KafkaSettings {
  std::string bootstrap_servers = "localhost:9092";
  std::optional<int> replication_factor;
  /// For librdkafka: `properties` goes to every client, and the other two override it.
  Properties properties;
  Properties consumer;
  Properties producer;
};

}  // namespace weir
