#include "app/http/node_client.hpp"

#include <httplib.h>

#include "messages/json_writer.hpp"

namespace weir {

NodeClient::NodeClient(const HttpSettings& settings, const std::string& address)
    : address_(settings.listen), token_(settings.token) {
  if (const char* token = std::getenv("WEIR_TOKEN"); token != nullptr && *token != '\0')
    token_ = token;
  if (!address.empty()) {
    address_ = Address::parse(address);
    if (!address_) throw Failure(Remedy::refuse, "--node {}: expected HOST:PORT", excerpt(address));
  }
  if (address_ && address_->host == "0.0.0.0") address_->host = "127.0.0.1";
  if (address_ && address_->host == "::") address_->host = "::1";
}

JsonView NodeClient::call(const std::string& name, const std::string& body,
                          int patience_seconds) const {
  if (!address_) throw NoNode("node.http is off; name a node with --node");
  httplib::Client client(address_->host, address_->port);
  client.set_connection_timeout(std::min(patience_seconds, 5));
  client.set_read_timeout(patience_seconds);
  client.set_tcp_nodelay(true);
  if (!token_.empty()) client.set_bearer_token_auth(token_);
  const httplib::Headers headers{{"Host", address_->text()}};
  const auto result = body.empty() ? client.Get("/api/" + name, headers)
                                   : client.Post("/api/" + name, headers, body, "application/json");
  if (result.error() == httplib::Error::Connection) {
    throw NoNode(
        fmt::format("no node listens on {}; start one, or name one with --node", address_->text()));
  }
  if (!result) throw Failure(Remedy::halt, "the node on {} did not answer", address_->text());

  JsonView reply(result->body);
  if (result->status == 200 && !reply.is_null()) return reply;
  const std::string why = reply["error"].is_text()
                              ? printable(reply["error"].text())
                              : fmt::format("status {}, with no reply of weir's", result->status);
  if (result->status == 400) throw Failure(Remedy::refuse, "{}", why);
  if (result->status == 404) throw NoNode(fmt::format("{}: {}", address_->text(), why));
  throw Failure(Remedy::halt, "{}: {}", address_->text(), why);
}

std::string printable(std::string_view text) {
  std::string safe;
  for (size_t at = 0; at < text.size(); ++at) {
    // In UTF-8, 0xC2 leads the second set of control characters.
    const bool is_high =
        text[at] == '\xC2' && at + 1 < text.size() && (text[at + 1] & 0xE0) == 0x80;
    const auto code = static_cast<unsigned char>(text[is_high ? ++at : at]);
    safe += is_high || code < ' ' || code == 0x7F ? fmt::format("\\u{:04x}", code)
                                                  : std::string(1, text[at]);
  }
  return safe;
}

}  // namespace weir
