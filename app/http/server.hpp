#pragma once

#include <memory>

#include "actors/monitor/inspector.hpp"

namespace weir {

/// While it lives, it serves metrics, health, the API and the dashboard.
class HttpServer {
 public:
  /// Throws Failure if it cannot listen, unless the address is only the default.
  HttpServer(const HttpSettings& settings, Inspector& inspector);
  ~HttpServer();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace weir
