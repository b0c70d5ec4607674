#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weir {

using Properties = std::map<std::string, std::string>;

class SchemaRegistry;

struct RegistrySettings {
  struct Url {
    std::string origin;  ///< SCHEME://HOST:PORT
    std::string path;    ///< With no slash at its end.
  };

  std::vector<Url> urls;
  // Secrets, which no message may show:
  std::string username;
  std::string password;
  std::string token;
  // PEM files:
  std::string ca;
  std::string cert;
  std::string key;
  /// Made at first use, so that all steps share what it has fetched.
  mutable std::shared_ptr<SchemaRegistry> client;
};

struct KafkaSettings {
  std::string bootstrap_servers = "localhost:9092";
  std::optional<int> replication_factor;
  /// For librdkafka: `properties` goes to every client, and the other two override it.
  Properties properties;
  Properties consumer;
  Properties producer;
  std::shared_ptr<const RegistrySettings> schema_registry;
};

}  // namespace weir
