#include "config/cluster_settings.hpp"

#include "config/text.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

bool is_wildcard(const std::string& host) {
  return host == "0.0.0.0" || host == "::";
}

TlsFiles read_tls(const Option& tls) {
  Section section(tls);
  const auto file = [&](const std::string& key) {
    return section.required(key).text().value_or("");
  };
  TlsFiles files{file("cert"), file("key"), file("ca")};
  section.finish();
  return files;
}

}  // namespace

std::optional<Address> read_address(const Option& option) {
  const auto text = option.text();
  if (!text) return std::nullopt;
  auto address = Address::parse(lower_case(*text));
  if (!address) option.fail("expected HOST:PORT, such as 10.0.0.5:7400, not " + excerpt(*text));
  return address;
}

std::optional<ClusterSettings> read_cluster_settings(const Option& cluster) {
  if (!cluster) return std::nullopt;
  Section section(cluster);
  const Option listen_option = section.required("listen");
  const Option advertise_option = section["advertise"];
  const auto listen = read_address(listen_option);
  const auto advertise = advertise_option ? read_address(advertise_option) : listen;
  const auto tls = section["tls"] ? std::optional(read_tls(section["tls"])) : std::nullopt;
  const bool insecure = section["insecure"].boolean().value_or(false);
  if (!section.finish() || !listen || !advertise) return std::nullopt;

  if (is_wildcard(advertise->host)) {
    (advertise_option ? advertise_option : listen_option)
        .fail("other nodes cannot connect to " + advertise->text() +
              "; set cluster.advertise to an address at which they reach this host");
  }
  if (!tls && !insecure && !listen->is_loopback()) {
    listen_option.fail(
        "anyone who reaches this port could forge events; set cluster.tls (scripts/certs makes the "
        "files), or on a trusted network cluster.insecure: true");
  }
  return ClusterSettings{*listen, *advertise, tls};
}

}  // namespace weir::config
