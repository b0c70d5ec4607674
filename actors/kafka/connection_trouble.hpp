#pragma once

#include <string>
#include <string_view>

#include "config/kafka_spec.hpp"

namespace weir::kafka {

/// How a client's settings have it talk to brokers.
struct Security {
  explicit Security(const Properties& properties);

  /// The `security.protocol` with these two.
  static std::string protocol(bool tls, bool sasl);

  bool tls = false;
  bool sasl = false;
  std::string mechanism;  ///< Empty unless it is given.
};

/// Refuses SASL with no mechanism, and OAUTHBEARER with no token.
void require_a_way_to_log_in(const Security& security, const Properties& properties);

/// Why a connection failed, and what to do about it.
struct ConnectionTrouble {
  /// From the least telling. The middle two mean something only if no broker has answered yet.
  enum class Kind {
    outage,
    hung_up_at_once,  ///< As a port does that differs on TLS, or a proxy whose broker is down.
    hung_up_on_request,
    refused,
  };

  Kind kind = Kind::outage;
  std::string text;
};

/// `report` is what librdkafka logged. Releases word it differently, but name the same states.
ConnectionTrouble diagnose(std::string_view report, const Security& security);

}  // namespace weir::kafka
