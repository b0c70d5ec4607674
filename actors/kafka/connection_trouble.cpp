#include "actors/kafka/connection_trouble.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <librdkafka/rdkafka.h>

#include "config/kafka_settings.hpp"
#include "config/text.hpp"
#include "messages/failure.hpp"

namespace weir::kafka {
namespace {

/// Earlier releases repeat their nonce, which Kafka 4 takes for a wrong password.
constexpr int first_with_sound_scram = 0x02060100;

std::string remedy_for_login(const Security& security) {
  if (security.mechanism == "OAUTHBEARER") return "check the token, and who issued it for whom";
  std::string remedy = "check sasl.username and sasl.password";
  if (!security.mechanism.starts_with("SCRAM") || rd_kafka_version() >= first_with_sound_scram)
    return remedy;
  return fmt::format(
      "{}. If they are right: librdkafka {} cannot log in to Kafka 4 with SCRAM; run weir with "
      "librdkafka 2.6.1 or later, or use PLAIN over TLS, or mutual TLS (see docs/security.md)",
      remedy, rd_kafka_version_str());
}

}  // namespace

Security::Security(const Properties& properties) {
  for (const auto& [name, value] : properties) {
    if (name == "sasl.mechanism" || name == "sasl.mechanisms") mechanism = value;
    if (name != "security.protocol") continue;
    tls = config::lower_case(value).ends_with("ssl");
    sasl = config::lower_case(value).starts_with("sasl");
  }
}

std::string Security::protocol(bool tls, bool sasl) {
  return fmt::format("{}{}", sasl ? "SASL_" : "", tls ? "SSL" : "PLAINTEXT");
}

/// librdkafka would blame Kerberos for the one, and wait in silence for the other.
void require_a_way_to_log_in(const Security& security, const Properties& properties) {
  const auto has = [&](std::string_view prefix) {
    return std::ranges::any_of(properties,
                               [&](const auto& entry) { return entry.first.starts_with(prefix); });
  };
  if (!security.sasl) return;
  if (security.mechanism.empty() && !has("sasl.kerberos.")) {
    throw Failure(Remedy::refuse,
                  "kafka: SASL needs a sasl.mechanism, such as PLAIN or SCRAM-SHA-512");
  }
  if (security.mechanism == "OAUTHBEARER" && !has(token_command_property) &&
      !has("sasl.oauthbearer."))
    throw Failure(Remedy::refuse, "kafka: OAUTHBEARER needs a kafka.token-command");
}

ConnectionTrouble diagnose(std::string_view report, const Security& security) {
  using Kind = ConnectionTrouble::Kind;
  const auto says = [&](std::string_view words) { return report.find(words) != report.npos; };
  const std::string_view cause = report.substr(0, report.rfind(" (after "));
  const auto refused = [&](std::string_view remedy) {
    return ConnectionTrouble{Kind::refused, fmt::format("{}; {}", cause, remedy)};
  };
  if (says("certificate verify failed")) {
    return refused(
        "the broker's certificate must be unexpired, name this host, and come from the CA in "
        "ssl.ca.location");
  }
  if (says("alert") && (says("certificate") || says("unknown ca"))) {
    return refused(
        "the broker needs a client certificate from a CA that it trusts, in "
        "ssl.certificate.location and ssl.key.location");
  }
  if (says("Unsupported SASL mechanism")) return refused("set sasl.mechanism to one of those");
  if (says("not valid in current SASL state")) {
    return refused("this port takes no SASL; set security.protocol to " +
                   Security::protocol(security.tls, false));
  }
  // A local error is the connection's, not the broker's verdict.
  if (says("SASL authentication error") && !says("Local: "))
    return refused(remedy_for_login(security));

  Kind kind = Kind::outage;
  if (says(security.tls ? "state SSL_HANDSHAKE" : "state APIVERSION_QUERY"))
    kind = Kind::hung_up_at_once;
  if (!security.sasl && says("Disconnected") && says("state UP")) kind = Kind::hung_up_on_request;
  return {kind, std::string(cause)};
}

}  // namespace weir::kafka
