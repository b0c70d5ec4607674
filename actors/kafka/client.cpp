#include "actors/kafka/client.hpp"

#include <syslog.h>

#include <array>
#include <cstring>
#include <span>

#include "actors/kafka/access_token.hpp"
#include "actors/kafka/error_codes.hpp"
#include "actors/log.hpp"
#include "config/kafka_settings.hpp"

namespace weir::kafka {
namespace {

using Conf = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using ErrorText = std::array<char, 512>;
using Trouble = ConnectionTrouble::Kind;

/// Long enough for a handshake, and for the other bootstrap servers to be tried.
constexpr int first_try_ms = 1'000;
/// Marks a client whose failures are expected.
constexpr const char* quiet_property = "weir.quiet";

std::string value_of(const Properties& properties, const std::string& name) {
  const auto found = properties.find(name);
  return found == properties.end() ? "" : found->second;
}

std::optional<std::string> set(const Conf& conf, const std::string& name,
                               const std::string& value) {
  ErrorText error{};
  const auto result =
      rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), error.data(), error.size());
  if (result == RD_KAFKA_CONF_OK) return std::nullopt;
  return error.data();
}

}  // namespace

PartitionList to_list(const GroupOffsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [input, committed] : offsets) {
    auto* entry =
        rd_kafka_topic_partition_list_add(list.get(), input.topic.c_str(), input.partition);
    entry->offset = committed.offset;
    entry->metadata = strdup(committed.metadata.c_str());  // The list frees it.
    entry->metadata_size = committed.metadata.size();
  }
  return list;
}

PartitionList to_list(const std::vector<Input>& inputs, int64_t offset) {
  GroupOffsets offsets;
  for (const Input& input : inputs) offsets[input].offset = offset;
  return to_list(offsets);
}

GroupOffsets from_list(const rd_kafka_topic_partition_list_t& list) {
  GroupOffsets offsets;
  for (const auto& entry : std::span(list.elems, static_cast<size_t>(list.cnt))) {
    GroupOffset& found = offsets[{entry.topic, entry.partition}];
    found.offset = entry.offset;
    if (entry.metadata_size > 0) {
      found.metadata.assign(static_cast<const char*>(entry.metadata), entry.metadata_size);
    }
  }
  return offsets;
}

std::optional<std::string> check_property(const std::string& name, const std::string& value) {
  // OpenSSL would log the key as the name of a file that it cannot open.
  if (name.ends_with(".location") && value.find("-----BEGIN") != std::string::npos)
    return "expected the name of a file; PEM text goes in a setting that ends in .pem";
  auto problem = set(Conf(rd_kafka_conf_new()), name, value);
  if (problem && name.starts_with("sasl.oauthbearer.") &&
      problem->find("not supported") != std::string::npos)
    *problem += "; use kafka.token-command";
  return problem;
}

Client::Client(rd_kafka_type_t type, std::string job, const Properties& properties, void* owner,
               const std::function<void(rd_kafka_conf_t*)>& install)
    : job_(std::move(job)),
      owner_(owner),
      security_(properties),
      servers_(value_of(properties, "bootstrap.servers")),
      token_command_(value_of(properties, token_command_property)),
      is_quiet_(properties.contains(quiet_property)) {
  require_a_way_to_log_in(security_, properties);
  Conf conf(rd_kafka_conf_new());
  set(conf, "log.thread.name", "false");
  for (const auto& [name, value] : properties) {
    if (name == token_command_property || name == quiet_property) continue;
    if (const auto error = set(conf, name, value))
      throw Failure(Remedy::refuse, "kafka: {}", *error);
  }
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), log);
  const bool needs_token = security_.mechanism == "OAUTHBEARER" && !token_command_.empty();
  if (needs_token) {
    rd_kafka_conf_set_oauthbearer_token_refresh_cb(conf.get(), renew_token);
    rd_kafka_conf_enable_sasl_queue(conf.get(), 1);
  }
  if (install) install(conf.get());

  ErrorText error{};
  handle_.reset(rd_kafka_new(type, conf.get(), error.data(), error.size()));
  if (!handle_) {
    const bool is_about_a_file = std::strstr(error.data(), ".location failed") != nullptr;
    throw Failure(
        Remedy::refuse, "kafka: {}{}", error.data(),
        is_about_a_file
            ? "; it must be a readable PEM file, and an encrypted key needs its ssl.key.password"
            : "");
  }
  static_cast<void>(conf.release());  // The handle owns it now.
  if (!needs_token) return;
  set_token(get());
  // An idle client is never polled, so renewals need a thread.
  const Owned<rd_kafka_error_t, rd_kafka_error_destroy> no_thread(
      rd_kafka_sasl_background_callbacks_enable(get()));
  if (no_thread) throw failure(rd_kafka_error_code(no_thread.get()), "renew tokens");
}

void Client::set_token(rd_kafka_t* handle) const {
  const AccessToken token = access_token(token_command_);
  std::vector<const char*> extensions;
  for (const std::string& word : token.extensions) extensions.push_back(word.c_str());
  ErrorText unused{};  // It may quote the token.
  if (rd_kafka_oauthbearer_set_token(handle, token.value.c_str(), token.expires, "weir",
                                     extensions.data(), extensions.size(), unused.data(),
                                     unused.size())) {
    throw Failure(Remedy::restart_run,
                  "what kafka.token-command printed has characters that SASL does not allow");
  }
}

void Client::renew_token(rd_kafka_t* handle, const char* /*unused*/, void* opaque) {
  const auto& client = *static_cast<Client*>(opaque);
  try {
    client.set_token(handle);
  } catch (const std::exception& error) {
    write_log(LogLevel::warning, client.job_, error.what());
    rd_kafka_oauthbearer_set_token_failure(handle, error.what());  // It asks again in 10 s.
  }
}

rd_kafka_resp_err_t Client::ask_any_broker(int timeout_ms) const {
  const rd_kafka_metadata_t* found = nullptr;
  const auto code = rd_kafka_metadata(get(), 0, nullptr, &found, timeout_ms);
  const Metadata owned(found);
  return code;
}

ConnectionTrouble Client::worst_trouble() const {
  const std::scoped_lock lock(mutex_);
  return worst_trouble_;
}

/// Tries the other way, with no credentials.
bool Client::port_differs_on_tls() const {
  const Client probe(RD_KAFKA_CONSUMER, job_,
                     {{"bootstrap.servers", servers_},
                      {"security.protocol", Security::protocol(!security_.tls, false)},
                      {quiet_property, ""}});
  return !probe.ask_any_broker(first_try_ms) ||
         probe.worst_trouble().kind > Trouble::hung_up_at_once;
}

void Client::await_connection() const {
  const auto misfit = [&](std::string_view fact, bool tls, bool sasl) {
    return Failure(Remedy::halt, "cannot connect to Kafka: {} {}; set security.protocol to {}",
                   servers_, fact, Security::protocol(tls, sasl));
  };
  auto code = RD_KAFKA_RESP_ERR_NO_ERROR;
  for (const int timeout_ms : {first_try_ms, request_timeout_ms - first_try_ms}) {
    code = ask_any_broker(timeout_ms);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return;
    const auto [kind, text] = worst_trouble();
    if (kind == Trouble::refused) throw Failure(Remedy::halt, "cannot connect to Kafka: {}", text);
    if (kind == Trouble::hung_up_on_request) throw misfit("needs SASL", security_.tls, true);
    if (kind == Trouble::hung_up_at_once && port_differs_on_tls())
      throw misfit(security_.tls ? "takes no TLS" : "needs TLS", !security_.tls, security_.sasl);
  }
  const std::string cause = worst_trouble().text;
  throw Failure(Remedy::restart_run, "cannot reach Kafka at {}: {}", servers_,
                cause.empty() ? rd_kafka_err2str(code) : cause);
}

Metadata Client::metadata(rd_kafka_topic_t* topic) const {
  const rd_kafka_metadata_t* found = nullptr;
  check(rd_kafka_metadata(get(), topic == nullptr ? 1 : 0, topic, &found, request_timeout_ms),
        "reach Kafka");
  return Metadata(found);
}

TopicHandle Client::open_topic(const std::string& name) const {
  TopicHandle topic(rd_kafka_topic_new(get(), name.c_str(), nullptr));
  if (!topic) throw failure(rd_kafka_last_error(), "open topic " + name);
  metadata(topic.get());
  return topic;
}

void Client::log(const rd_kafka_t* handle, int level, const char* facility, const char* text) {
  auto& client = *static_cast<Client*>(rd_kafka_opaque(handle));
  const std::string_view kind = facility;
  std::string message = text;
  if (kind == "FAIL") {
    const ConnectionTrouble trouble = diagnose(text, client.security_);
    const std::scoped_lock lock(client.mutex_);
    message = client.last_connection_error_ = trouble.text;
    if (trouble.kind > client.worst_trouble_.kind || client.worst_trouble_.text.empty())
      client.worst_trouble_ = trouble;
  }
  // `kafka.properties` go to clients of both kinds, and ERROR repeats what FAIL said.
  const bool is_noise =
      client.is_quiet_ || kind == "CONFWARN" || kind == "ERROR" || level > LOG_WARNING;
  write_log(is_noise ? LogLevel::debug : LogLevel::warning, client.job_, message);
}

void Client::check_each(const rd_kafka_topic_partition_list_t& list, std::string_view doing) const {
  for (const auto& entry : std::span(list.elems, static_cast<size_t>(list.cnt))) {
    if (entry.err)
      throw failure(entry.err, fmt::format("{} of {}/{}", doing, entry.topic, entry.partition));
  }
}

Failure Client::failure(rd_kafka_resp_err_t code, std::string_view doing,
                        const char* detail) const {
  const std::scoped_lock lock(mutex_);
  const bool unreachable =
      code == RD_KAFKA_RESP_ERR__TRANSPORT || code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
  if (unreachable && !last_connection_error_.empty()) detail = last_connection_error_.c_str();
  return {remedy_for(code), "cannot {}: {}{}", doing, detail ? detail : rd_kafka_err2str(code),
          missing_acl(code)};
}

}  // namespace weir::kafka
