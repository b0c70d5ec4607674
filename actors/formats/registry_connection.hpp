#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/kafka_spec.hpp"
#include "messages/failure.hpp"

namespace httplib {
class Client;
}

namespace weir {

/// The registry gave no definite answer, so the job must try again.
class RegistryDown : public Failure {
 public:
  explicit RegistryDown(const std::string& why)
      : Failure(Remedy::restart_run, "waiting for the schema registry: {}", why) {}
};

/// HTTP to a registry's servers. Any thread may call it.
class RegistryConnection {
 public:
  explicit RegistryConnection(const RegistrySettings& settings);
  ~RegistryConnection();

  /// Blocks. Gives the body, or none if the registry says that it has no such schema, subject or
  /// version. Throws RegistryDown.
  std::optional<std::string> get(const std::string& path);

  /// Puts the next question to another server first.
  void prefer_next_server() { ++preferred_; }

  /// Ends the requests that are under way.
  void stop();

  /// Makes any text one segment of a path.
  static std::string escape(const std::string& text);

 private:
  struct Server {
    RegistrySettings::Url url;
    std::unique_ptr<httplib::Client> client;
  };

  std::vector<Server> servers_;
  std::atomic<size_t> preferred_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace weir
