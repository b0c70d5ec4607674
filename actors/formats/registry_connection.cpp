#include "actors/formats/registry_connection.hpp"

#include <fstream>

#include <httplib.h>

#include "messages/json_reader.hpp"

namespace weir {
namespace {

constexpr auto connect_timeout = std::chrono::seconds(3);
constexpr auto reply_timeout = std::chrono::seconds(10);
constexpr size_t max_reply_bytes = size_t{8} << 20U;

std::unique_ptr<httplib::Client> connect(const std::string& origin,
                                         const RegistrySettings& settings) {
  for (const std::string& file : {settings.ca, settings.cert, settings.key}) {
    if (!file.empty() && !std::ifstream(file))
      throw Failure(Remedy::refuse, "kafka.schema-registry.tls: cannot read {}", file);
  }
  auto client = std::make_unique<httplib::Client>(origin, settings.cert, settings.key);
  if (!client->is_valid()) {
    throw Failure(Remedy::refuse,
                  "kafka.schema-registry.tls: {} and {} are not a certificate and its key in PEM",
                  settings.cert, settings.key);
  }
  if (!settings.ca.empty()) client->set_ca_cert_path(settings.ca);
  if (!settings.username.empty()) client->set_basic_auth(settings.username, settings.password);
  if (!settings.token.empty()) client->set_bearer_token_auth(settings.token);
  client->set_default_headers(
      {{"Accept", "application/vnd.schemaregistry.v1+json, application/json"}});
  client->set_connection_timeout(connect_timeout);
  client->set_read_timeout(reply_timeout);
  client->set_url_encode(false);
  return client;
}

/// A proxy or a wrong URL gives 404 too, but not with one of the registry's own codes.
bool is_definite(const std::string& body) {
  Arena arena;
  Value root;
  parse_json(body, root, arena);
  const Value code = JsonObject(root, arena)["error_code"];
  return code.has_text() &&
         (code.text() == "40401" || code.text() == "40402" || code.text() == "40403");
}

/// Never quotes a reply, which might repeat the credentials.
std::string describe(const httplib::Result& result) {
  if (result) {
    const int status = result->status;
    const char* hint = status == 401 || status == 403 ? "; check the credentials"
                       : status < 500                 ? "; check the url"
                                                      : "";
    return fmt::format("answers with HTTP status {}{}", status, hint);
  }
  switch (result.error()) {
    case httplib::Error::Connection:
    case httplib::Error::ConnectionTimeout:
      return "takes no connection";
    case httplib::Error::SSLConnection:
      return "does not complete a TLS handshake";
    case httplib::Error::SSLLoadingCerts:
      return "cannot be verified, since tls.ca holds no certificate";
    case httplib::Error::SSLServerVerification:
      return "has a certificate that is not trusted or is for another host; check tls.ca";
    case httplib::Error::Canceled:
      return fmt::format("sends a reply of over {} MiB", max_reply_bytes >> 20U);
    default:
      return "gives no reply";
  }
}

}  // namespace

RegistryConnection::RegistryConnection(const RegistrySettings& settings) {
  for (const auto& url : settings.urls) servers_.push_back({url, connect(url.origin, settings)});
}

RegistryConnection::~RegistryConnection() = default;

std::optional<std::string> RegistryConnection::get(const std::string& path) {
  // A write to a connection that the server has closed would end the process.
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);

  std::vector<std::string> failures;
  for (size_t first = preferred_; failures.size() < servers_.size() && !stopped_;) {
    const size_t index = (first + failures.size()) % servers_.size();
    const auto& [url, client] = servers_[index];
    std::string body;
    const auto result = client->Get(url.path + path, [&](const char* data, size_t size) {
      return body.append(data, size).size() <= max_reply_bytes;
    });
    if (result && (result->status == 200 || (result->status == 404 && is_definite(body)))) {
      preferred_ = index;
      return result->status == 200 ? std::optional(body) : std::nullopt;
    }
    failures.push_back(fmt::format("{}{} {}", url.origin, url.path, describe(result)));
  }
  throw RegistryDown(fmt::to_string(fmt::join(failures, ", and ")));
}

void RegistryConnection::stop() {
  stopped_ = true;
  for (const Server& server : servers_) server.client->stop();
}

std::string RegistryConnection::escape(const std::string& text) {
  return httplib::detail::encode_query_param(text);
}

}  // namespace weir
