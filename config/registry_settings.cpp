#include "config/registry_settings.hpp"

#include <re2/re2.h>

#include "config/address.hpp"
#include "config/text.hpp"

namespace weir::config {
namespace {

/// A faulty URL is never shown, since it may hold a password.
std::optional<RegistrySettings::Url> read_url(const Option& option, bool needs_privacy,
                                              bool has_tls) {
  static const RE2 shape(
      R"((?i)(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?((?:/[\w.~%-]+)*)/*)");
  const auto text = option.text();
  if (!text) return std::nullopt;
  std::string scheme;
  std::string host;
  std::string port;
  std::string path;
  if (!RE2::FullMatch(*text, shape, &scheme, &host, &port, &path) ||
      (!port.empty() && std::stoi(port) > UINT16_MAX)) {
    option.fail(text->find('@') != std::string::npos
                    ? R"(cannot hold credentials; give them as "username" and "password")"
                    : "expected a URL such as https://registry:8081");
    return std::nullopt;
  }
  scheme = lower_case(scheme);
  host = lower_case(host);
  const auto address = Address::parse(host + ":80");
  const bool is_loopback = address && address->is_loopback();
  if (scheme == "http" && has_tls) {
    option.fail(R"(must begin with https:// to go with "tls")");
  } else if (scheme == "http" && needs_privacy && !is_loopback) {
    option.fail(
        "would send the credentials in clear text; use https://, or on a trusted network "
        "insecure: true");
  }
  return {{scheme + "://" + host + (port.empty() ? "" : ":" + port), path}};
}

void read_credentials(Section& section, RegistrySettings& settings) {
  settings.username = section["username"].verbatim().value_or("");
  settings.password = section["password"].verbatim().value_or("");
  settings.token = trim(section["token"].verbatim().value_or(""));
  if (!settings.password.empty() && settings.username.empty())
    section.fail("password", R"(needs a "username" beside it)");
  if (!settings.token.empty() && !settings.username.empty())
    section.fail("token", R"(cannot go with "username"; keep one of the two)");
  if (std::ranges::any_of(settings.token, [](char c) { return c <= ' '; }))
    section.fail("token", "must be one word of ASCII, without the word Bearer");
}

void read_tls(const Option& tls, RegistrySettings& settings) {
  Section section(tls);
  settings.ca = section["ca"].text().value_or("");
  if (section["cert"] || section["key"]) {
    settings.cert = section.required("cert").text().value_or("");
    settings.key = section.required("key").text().value_or("");
  }
  section.finish();
}

}  // namespace

std::shared_ptr<const RegistrySettings> read_registry_settings(const Option& registry) {
  if (!registry) return nullptr;
  Section section(registry);
  auto settings = std::make_shared<RegistrySettings>();
  read_credentials(section, *settings);
  const Option tls = section["tls"];
  read_tls(tls, *settings);
  const bool insecure = section["insecure"].boolean().value_or(false);
  const bool has_credentials = !settings->username.empty() || !settings->token.empty();
  for (const Option& item : section.required("url").items()) {
    if (auto url = read_url(item, has_credentials && !insecure, static_cast<bool>(tls)))
      settings->urls.push_back(std::move(*url));
  }
  section.finish();
  return settings;
}

}  // namespace weir::config
