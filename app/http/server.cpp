#include "app/http/server.hpp"

#include <httplib.h>
#include <openssl/crypto.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "actors/log.hpp"
#include "app/http/api.hpp"
#include "app/http/metrics.hpp"
#include "app/http/status_json.hpp"
#include "config/base64.hpp"
#include "dashboard_files.hpp"
#include "messages/failure.hpp"

namespace weir {
namespace {

using httplib::Request;
using httplib::Response;

constexpr size_t threads = 8;
constexpr size_t longest_body = 64 << 10;

struct Refusal {
  int status;
  std::string message;
};

/// With a charset, the library does not compress it, which would cost more than making it.
void send_json(Response& response, const std::string& json) {
  response.set_content(json + "\n", "application/json; charset=utf-8");
}

void send_refusal(Response& response, const Refusal& refusal) {
  response.status = refusal.status;
  if (refusal.status == 401) response.set_header("WWW-Authenticate", R"(Basic realm="weir")");
  send_json(response, json_object({{"error", json_text(refusal.message)}}));
}

/// A bearer token, or the password that a browser was given.
std::string token_in(const Request& request) {
  const std::string header = request.get_header_value("Authorization");
  std::string credentials = header.substr(header.find(' ') + 1);
  if (!boost::to_lower_copy(header).starts_with("basic ")) return credentials;
  try {
    credentials = from_base64(credentials);
  } catch (const FormatError&) {
    return {};
  }
  return credentials.substr(credentials.find(':') + 1);
}

bool names_loopback(const std::string& host) {
  const auto with_port = Address::parse(host);
  const auto address = with_port ? with_port : Address::parse(host + ":80");
  return address && address->is_loopback();
}

std::optional<Refusal> check_caller(const HttpSettings& settings, const Request& request) {
  if (const std::string& token = settings.token; !token.empty()) {
    const std::string given = token_in(request);
    if (given.size() == token.size() &&
        CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0)
      return std::nullopt;
    return Refusal{401, "this needs the node's http-token; commands read it from WEIR_TOKEN"};
  }
  if (!settings.listen->is_loopback())
    return Refusal{403, "beyond loopback, only metrics and health are open; set node.http-token"};
  // A web page can point its own name at this host, and would then count as the same origin.
  if (!names_loopback(boost::to_lower_copy(request.get_header_value("Host"))))
    return Refusal{403, "with no node.http-token, the node answers only as localhost"};
  return std::nullopt;
}

/// Browsers send JSON to another origin only with its consent, which is never given.
std::optional<Refusal> check_for_forgery(const Request& request) {
  if (request.method == "GET" || request.method == "HEAD") return std::nullopt;
  // Behind a proxy the origin is not this host, but the browser still vouches for it.
  if (request.has_header("Origin") && request.get_header_value("Sec-Fetch-Site") != "same-origin" &&
      request.get_header_value("Origin") != "http://" + request.get_header_value("Host"))
    return Refusal{403, "requests from other sites are refused"};
  if (!request.get_header_value("Content-Type").starts_with("application/json"))
    return Refusal{415, "send Content-Type: application/json"};
  // The library limits only a body whose length it is told.
  if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
      !request.has_header("Content-Length"))
    return Refusal{411, "send a plain body with a Content-Length"};
  return std::nullopt;
}

std::optional<Refusal> check_access(const HttpSettings& settings, const Request& request) {
  const bool is_open =
      request.path == "/metrics" || request.path == "/healthz" || request.path == "/readyz";
  auto refusal = is_open ? std::nullopt : check_caller(settings, request);
  return refusal ? refusal : check_for_forgery(request);
}

}  // namespace

class HttpServer::Listener {
 public:
  Listener(HttpSettings settings, Inspector& inspector) : settings_(std::move(settings)) {
    configure();
    add_pages(inspector);
    add_call("/api/tap", [&](const JsonView& body) { return answer_tap(inspector, body); });
    add_call("/api/why", [&](const JsonView& body) { return answer_key(inspector, body, false); });
    add_call("/api/forget",
             [&](const JsonView& body) { return answer_key(inspector, body, true); });
  }

  ~Listener() {
    // A stop is lost unless the listening has begun.
    while (listening_.valid() &&
           listening_.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
      if (!server_.is_running()) continue;
      server_.stop();
      break;
    }
  }

  bool start() {
    if (!server_.bind_to_port(settings_.listen->host, settings_.listen->port)) return false;
    listening_ = std::async(std::launch::async, [this] { server_.listen_after_bind(); });
    return true;
  }

 private:
  void configure() {
    server_.new_task_queue = [] { return new httplib::ThreadPool(threads); };
    // By default the library lets a second node share the port.
    server_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    // An open connection would hold a thread, which polls it.
    server_.set_keep_alive_max_count(1).set_keep_alive_timeout(2);
    server_.set_tcp_nodelay(true).set_payload_max_length(longest_body);
    server_.set_default_headers(
        {{"Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
          "img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"},
         {"X-Content-Type-Options", "nosniff"},
         {"Cache-Control", "no-store"}});
    server_.set_pre_routing_handler([this](const Request& request, Response& response) {
      const auto refusal = check_access(settings_, request);
      if (!refusal) return httplib::Server::HandlerResponse::Unhandled;
      send_refusal(response, *refusal);
      return httplib::Server::HandlerResponse::Handled;
    });
    server_.set_exception_handler([](const Request&, Response& response, const auto& thrown) {
      try {
        std::rethrow_exception(thrown);
      } catch (const Failure& failure) {
        const Remedy remedy = failure.remedy();
        const int status = remedy == Remedy::refuse ? 400 : remedy == Remedy::halt ? 404 : 503;
        send_refusal(response, {status, failure.what()});
      } catch (const std::exception& error) {
        send_refusal(response, {500, error.what()});
      }
    });
  }

  void add_pages(Inspector& inspector) {
    server_.Get("/healthz", [](const Request&, Response& response) {
      response.set_content("ok\n", "text/plain");
    });
    server_.Get("/readyz", [&](const Request&, Response& response) {
      const bool is_ready = inspector.is_ready();
      response.status = is_ready ? 200 : 503;
      response.set_content(is_ready ? "ok\n" : "not ready\n", "text/plain");
    });
    server_.Get("/metrics", [&](const Request&, Response& response) {
      response.set_content(metrics_text(inspector), "text/plain; version=0.0.4; charset=utf-8");
    });
    server_.Get("/api/status", [&](const Request&, Response& response) {
      send_json(response, status_json(inspector));
    });
    for (const DashboardFile& file : dashboard_files) {
      server_.Get(file.path, [&file](const Request&, Response& response) {
        response.set_content(file.content, file.type);
      });
    }
  }

  void add_call(const std::string& path,
                const std::function<std::string(const JsonView&)>& answer) {
    server_.Post(path, [answer](const Request& request, Response& response) {
      const JsonView body(request.body);
      if (body.is_null()) throw Failure(Remedy::refuse, "the body is not a JSON object");
      send_json(response, answer(body));
    });
  }

  HttpSettings settings_;
  httplib::Server server_;
  std::future<void> listening_;
};

HttpServer::HttpServer(const HttpSettings& settings, Inspector& inspector) {
  if (!settings.listen) return;
  const std::string address = settings.listen->text();
  listener_ = std::make_unique<Listener>(settings, inspector);
  if (listener_->start()) {
    const bool is_closed = settings.token.empty() && !settings.listen->is_loopback();
    log_info({}, "serving {} on http://{}/",
             is_closed ? "only metrics and health, for lack of a node.http-token,"
                       : "the dashboard and metrics",
             address);
  } else if (settings.is_default) {
    log_warning({}, "{} is taken, so there is no dashboard or metrics; set node.http", address);
  } else {
    throw Failure(Remedy::halt,
                  "node.http: cannot listen on {}: the port is taken, or the address is not this "
                  "host's",
                  address);
  }
}

HttpServer::~HttpServer() = default;

}  // namespace weir
